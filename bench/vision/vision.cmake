hades_benchmark(vision SOURCES vision/*.cpp LIBRARIES hades::io)
target_include_directories(bench-vision PRIVATE ${PROJECT_SOURCE_DIR}/examples)
