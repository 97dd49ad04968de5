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
  target_include_directories(bench-${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                             ${PROJECT_SOURCE_DIR}/examples)
  target_compile_definitions(bench-${name} PRIVATE HADES_DATA_DIR="${HADES_DATA_DIR}"
                             HADES_BENCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(benchmarks bench-${name})
endfunction()

# A program gathers what instantiates the same templates. groups.py says which parts of it to run.
hades_benchmark(chain SOURCES micro/step_time.cpp micro/tagging.cpp LIBRARIES hades::io)
hades_benchmark(connectivity SOURCES micro/connected_*.cpp peers/textbook/plain_relaxation.cpp
                LIBRARIES hades::lp hades::io)
hades_benchmark(inference SOURCES micro/inference.cpp peers/textbook/message_passing.cpp
                LIBRARIES hades::io hades::boost_graph)
hades_benchmark(large-graphs SOURCES experiments/large_graphs.cpp experiments/one_graph.cpp
                LIBRARIES hades::io)
hades_benchmark(sweep SOURCES experiments/sweep/graphs.cpp LIBRARIES hades::io)
hades_benchmark(vision SOURCES micro/vision.cpp LIBRARIES hades::io)

find_package(CLI11 QUIET)
if(CLI11_FOUND)
  hades_program(bench-thesis SOURCES experiments/thesis/main.cpp LIBRARIES hades::io CLI11::CLI11)
  target_include_directories(bench-thesis PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  add_dependencies(benchmarks bench-thesis)
endif()

include(peers/peers.cmake)
