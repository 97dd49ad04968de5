add_test(NAME command-text COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/text.sh $<TARGET_FILE:hades-cli>)
