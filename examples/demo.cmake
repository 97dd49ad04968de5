hades_example(demo LIBRARIES hades::io ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/demo
              PRINTS "pixel accuracy is 9[5-9]")
set_tests_properties(example-demo PROPERTIES FIXTURES_SETUP scenes)
