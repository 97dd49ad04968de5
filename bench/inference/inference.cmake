hades_benchmark(inference SOURCES inference/*_bench.cpp LIBRARIES hades::io hades::boost_graph)
target_include_directories(bench-inference PRIVATE ${PROJECT_SOURCE_DIR}/examples)

# The peers have restrictive licences, so each is built only where it has been installed.
pkg_check_modules(HADES_MAXFLOW QUIET IMPORTED_TARGET maxflow)
if(HADES_MAXFLOW_FOUND)
  target_sources(bench-inference PRIVATE inference/maxflow_peer.cpp)
  target_link_libraries(bench-inference PRIVATE PkgConfig::HADES_MAXFLOW)
endif()

set(HADES_GCO_LIBRARY "" CACHE FILEPATH "The libcgco shared library of the package gco-wrapper")
if(HADES_GCO_LIBRARY)
  target_sources(bench-inference PRIVATE inference/gco_peer.cpp)
  target_link_libraries(bench-inference PRIVATE ${HADES_GCO_LIBRARY})
endif()
