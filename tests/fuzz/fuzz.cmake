# `./dev fuzz` builds these with clang. Elsewhere they are listed only so that the lint sees them.
foreach(name readers models checkpoints)
  hades_program(fuzz-${name} SOURCES fuzz/${name}.cpp LIBRARIES hades::io)
  set_target_properties(fuzz-${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_include_directories(fuzz-${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
