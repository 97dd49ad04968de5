hades_example(noisy_x LIBRARIES hades::lp ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/noisy-x 1
              PRINTS "CMRF is one piece in 30 of 30")
