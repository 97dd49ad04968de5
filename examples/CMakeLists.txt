# hades_example(NAME [LIBRARIES ...] [PRINTS regex] [ARGUMENTS ...]) builds NAME.cpp and runs it as
# a test, which passes if the output matches.
function(hades_example name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PRINTS" "LIBRARIES;ARGUMENTS")
  hades_program(example-${name} SOURCES ${name}.cpp LIBRARIES ${ARG_LIBRARIES})
  add_test(NAME example-${name} COMMAND example-${name} ${ARG_ARGUMENTS})
  set_tests_properties(example-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${ARG_PRINTS}")
endfunction()

hades_example(minimal PRINTS "between 0.00[0-9]+ and 0.00[0-9]+ .certified")
hades_example(matching PRINTS "no faults.*test accuracy 0.9")
hades_example(signal PRINTS "no faults.*test accuracy 0.9[0-9]*, gap_reached")
hades_example(own_schedule PRINTS "flat: gap_reached.*halving: gap_reached")
hades_example(gallery LIBRARIES hades::io
              PRINTS "local search: gap_reached.*example: gap_reached.*chunks: gap_reached")
hades_example(stereo LIBRARIES hades::io PRINTS "energy [0-9.]+, lower bound [0-9.]+, wrote disparity.png")
hades_example(noisy_x LIBRARIES hades::lp ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/noisy-x 1
              PRINTS "CMRF is one piece in 30 of 30")

# Tests of the command read the scenes that the demo writes.
hades_example(demo LIBRARIES hades::io ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/demo
              PRINTS "pixel accuracy is 9[5-9]")
set_tests_properties(example-demo PROPERTIES FIXTURES_SETUP scenes)

if(TARGET hades::mpi)
  hades_example(distributed LIBRARIES hades::mpi PRINTS "primal 0\\.[0-9]+, dual 0\\.[0-9]+")
endif()
