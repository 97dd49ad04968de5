# The benchmark compiles this file itself. The target shows that it can, and lets the lint see it.
find_library(HADES_DLIB dlib)
find_library(HADES_OPENBLAS openblas)
if(HADES_DLIB AND HADES_OPENBLAS)
  hades_program(bench-minimal-dlib SOURCES compile/minimal_dlib.cpp LIBRARIES ${HADES_DLIB} ${HADES_OPENBLAS})
endif()
