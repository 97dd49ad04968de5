# It reads the scenes that the demo writes.
add_test(NAME command-likelihood
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/likelihood.sh $<TARGET_FILE:hades-cli>
                 ${PROJECT_BINARY_DIR}/examples/demo)
set_tests_properties(command-likelihood PROPERTIES FIXTURES_REQUIRED scenes)
