add_test(NAME command-connected
         COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/connected.sh $<TARGET_FILE:hades-cli>)
