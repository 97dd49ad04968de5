hades_tests(text-workflows SOURCES workflow/text_*_test.cpp LIBRARIES hades::io REAL_DATA)
