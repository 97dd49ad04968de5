# How the project's own programs are built. None of this reaches a user's build.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

# hades_program(NAME SOURCES a.cpp ... LIBRARIES hades::io ...)
function(hades_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE hades::hades ${ARG_LIBRARIES})
endfunction()

function(hades_add_command_if_possible)
  find_package(CLI11 QUIET)
  find_package(fmt QUIET)
  if(TARGET hades::io AND TARGET hades::lp AND CLI11_FOUND AND fmt_FOUND)
    add_subdirectory(tools)
  else()
    message(STATUS "The command is left out: it needs hades::io, hades::lp, CLI11 and fmt "
                   "(on Debian: libcli11-dev libfmt-dev)")
  endif()
endfunction()
