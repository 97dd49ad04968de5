find_library(HADES_DLIB dlib)
find_library(HADES_LIBLINEAR linear)
find_library(HADES_OPENBLAS openblas)
if(HADES_DLIB AND HADES_OPENBLAS AND HADES_LIBLINEAR)
  hades_benchmark(solver SOURCES solver/*_bench.cpp
                  LIBRARIES hades::io ${HADES_DLIB} ${HADES_OPENBLAS} ${HADES_LIBLINEAR})
  target_include_directories(bench-solver PRIVATE ${PROJECT_SOURCE_DIR}/examples)
endif()
