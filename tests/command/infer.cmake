add_test(NAME command-infer COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/infer.sh $<TARGET_FILE:hades-cli>)
