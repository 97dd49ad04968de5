hades_tests(vision SOURCES vision/*.cpp LIBRARIES hades::io REAL_DATA)
target_include_directories(test-vision PRIVATE ${PROJECT_SOURCE_DIR}/examples)
