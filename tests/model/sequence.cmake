hades_tests(sequence-models SOURCES model/chain_crf_test.cpp model/classes_test.cpp
            model/dictionary_test.cpp check/problem_test.cpp)
hades_tests(snakes SOURCES model/snakes_test.cpp REAL_DATA)
