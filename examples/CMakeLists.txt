# hades_example(NAME [LIBRARIES ...] [PRINTS regex] [ARGUMENTS ...]) builds NAME.cpp and runs it as
# a test, which passes if the output matches.
function(hades_example name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PRINTS" "LIBRARIES;ARGUMENTS")
  hades_program(example-${name} SOURCES ${name}.cpp LIBRARIES ${ARG_LIBRARIES})
  add_test(NAME example-${name} COMMAND example-${name} ${ARG_ARGUMENTS})
  set_tests_properties(example-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${ARG_PRINTS}")
endfunction()

hades_include_all(*.cmake)
