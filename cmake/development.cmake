# Settings for work on hades itself: with them come the tests, examples and benchmarks.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

foreach(name IN ITEMS io lp)
  if(NOT TARGET hades::${name})
    message(FATAL_ERROR "The tests need hades::${name}, which needs ${hades_${name}_needs}")
  endif()
endforeach()

# Warnings in the library's headers must show.
set_target_properties(hades::hades PROPERTIES SYSTEM OFF)

find_program(HADES_CCACHE ccache)
if(HADES_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${HADES_CCACHE})
endif()

# Options structs are filled by designated initialisers that name only what differs.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these inside its own AVX-512 intrinsics, std::string and Eigen once they inline.
  add_compile_options(-Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds -Wno-restrict
                      -Wno-stringop-overread)
endif()

# Each topic of tests/ and bench/ declares its targets in a file of its own.
macro(hades_include_all pattern)
  file(GLOB hades_parts CONFIGURE_DEPENDS ${pattern})
  foreach(hades_part IN LISTS hades_parts)
    include(${hades_part})
  endforeach()
endmacro()
