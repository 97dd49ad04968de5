hades_tests(likelihood SOURCES likelihood/*_test.cpp)
