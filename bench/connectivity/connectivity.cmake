hades_benchmark(connectivity SOURCES connectivity/*.cpp LIBRARIES hades::lp hades::io)
target_include_directories(bench-connectivity PRIVATE ${PROJECT_SOURCE_DIR}/examples)
