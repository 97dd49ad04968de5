hades_example(matching PRINTS "no faults.*test accuracy 0.9")
hades_example(signal PRINTS "no faults.*test accuracy 0.9[0-9]*, gap_reached")
hades_example(own_schedule PRINTS "flat: gap_reached.*halving: gap_reached")
