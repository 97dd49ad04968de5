find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

find_package(PkgConfig REQUIRED)

add_custom_target(benchmarks)

# hades_benchmark(NAME SOURCES globs... LIBRARIES ...) builds bench-NAME as one translation unit.
function(hades_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  hades_program(bench-${name} SOURCES ${sources}
                LIBRARIES benchmark::benchmark_main ${ARG_LIBRARIES})
  set_target_properties(bench-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(bench-${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(bench-${name} PRIVATE HADES_DATA_DIR="${HADES_DATA_DIR}"
                             HADES_BENCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(benchmarks bench-${name})
endfunction()

hades_include_all(*/*.cmake)
