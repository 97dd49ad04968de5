hades_tests(inference SOURCES inference/*.cpp LIBRARIES hades::io hades::boost_graph REAL_DATA)
