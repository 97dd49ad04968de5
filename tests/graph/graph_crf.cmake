hades_tests(graph-crf SOURCES graph/hierarchy_test.cpp model/graph_crf_test.cpp)
