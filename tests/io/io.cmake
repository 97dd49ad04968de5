hades_tests(io SOURCES io/*.cpp LIBRARIES hades::io)
