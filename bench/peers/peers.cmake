# What links a peer is built only where that has been installed. Some have restrictive licences.
find_library(HADES_DLIB dlib)
find_library(HADES_LIBLINEAR linear)
find_library(HADES_OPENBLAS openblas)
if(HADES_DLIB AND HADES_OPENBLAS)
  # The benchmark compiles this file itself. The target shows that it can, and lets the lint see it.
  hades_program(bench-minimal-dlib SOURCES peers/dlib/minimal_dlib.cpp
                LIBRARIES ${HADES_DLIB} ${HADES_OPENBLAS})
  hades_benchmark(gallery SOURCES peers/dlib/gallery.cpp
                  LIBRARIES hades::io ${HADES_DLIB} ${HADES_OPENBLAS})
  if(HADES_LIBLINEAR)
    hades_benchmark(solver SOURCES peers/dlib/msrc.cpp peers/dlib/ocr.cpp peers/liblinear/*.cpp
                                   experiments/schedules/*.cpp
                    LIBRARIES hades::io ${HADES_DLIB} ${HADES_OPENBLAS} ${HADES_LIBLINEAR})
  endif()
endif()

pkg_check_modules(HADES_MAXFLOW QUIET IMPORTED_TARGET maxflow)
if(HADES_MAXFLOW_FOUND)
  target_sources(bench-inference PRIVATE peers/libmaxflow/cut.cpp)
  target_link_libraries(bench-inference PRIVATE PkgConfig::HADES_MAXFLOW)
endif()

set(HADES_GCO_LIBRARY "" CACHE FILEPATH "The libcgco shared library of the package gco-wrapper")
if(HADES_GCO_LIBRARY)
  target_sources(bench-inference PRIVATE peers/gco/stereo.cpp)
  target_link_libraries(bench-inference PRIVATE ${HADES_GCO_LIBRARY})
endif()
