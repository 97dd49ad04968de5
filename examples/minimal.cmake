hades_example(minimal PRINTS "between 0.00[0-9]+ and 0.00[0-9]+ .certified")
