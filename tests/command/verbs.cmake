# hades_command_test(NAME [ARGUMENTS...]) runs NAME.sh on the command.
function(hades_command_test name)
  add_test(NAME command-${name}
           COMMAND bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.sh $<TARGET_FILE:hades-cli> ${ARGN})
endfunction()

hades_command_test(connected)
hades_command_test(infer)
hades_command_test(text)

# These read the scenes that the demo writes.
foreach(name IN ITEMS likelihood segmentation)
  hades_command_test(${name} ${PROJECT_BINARY_DIR}/examples/demo)
  set_tests_properties(command-${name} PROPERTIES FIXTURES_REQUIRED scenes)
endforeach()
