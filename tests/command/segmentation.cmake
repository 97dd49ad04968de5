# It reads the scenes that the demo writes.
add_test(NAME command-segmentation
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/segmentation.sh $<TARGET_FILE:hades-cli>
                 ${PROJECT_BINARY_DIR}/examples/demo)
set_tests_properties(command-segmentation PROPERTIES FIXTURES_REQUIRED scenes)
