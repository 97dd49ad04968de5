hades_tests(polytope SOURCES polytope/*.cpp LIBRARIES hades::lp hades::io REAL_DATA)
