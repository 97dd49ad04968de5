# Settings for the project's own programs. None of them reaches a user's build.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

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

# hades_program(NAME SOURCES a.cpp ... LIBRARIES hades::io ...)
function(hades_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE hades::hades ${ARG_LIBRARIES})
endfunction()

# Each topic of examples/, tests/ and bench/ declares its targets in a file of its own.
macro(hades_include_all pattern)
  file(GLOB hades_parts CONFIGURE_DEPENDS ${pattern})
  foreach(hades_part IN LISTS hades_parts)
    include(${hades_part})
  endforeach()
endmacro()
