hades_tests(core SOURCES core/*.cpp exec/*.cpp schedule/*.cpp)
