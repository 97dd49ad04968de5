hades_example(stereo LIBRARIES hades::io PRINTS "energy [0-9.]+, lower bound [0-9.]+, wrote disparity.png")
