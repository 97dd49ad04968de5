# The header-only targets. An optional one exists only when its dependencies are found. The installed
# package runs this file too, so it offers what the user's machine has, whatever the installer's had.

set(hades_optional_libraries boost_graph lp io mpi)
set(hades_boost_graph_needs "Boost 1.74 (on Debian: libboost-dev)")
set(hades_lp_needs
    "Boost 1.74, COIN-OR Clp and pkg-config (on Debian: libboost-dev coinor-libclp-dev zlib1g-dev pkg-config)")
set(hades_io_needs
    "Boost 1.74, nlohmann-json 3.11, stb and pkg-config (on Debian: libboost-dev nlohmann-json3-dev libstb-dev pkg-config)")
set(hades_mpi_needs "an MPI (on Debian: libopenmpi-dev openmpi-bin)")

# hades_add_libraries(INCLUDE_DIR [GLOBAL]). Being imported, the targets need be in no export set
# of a project that links them.
function(hades_add_libraries include_dir)
  set(scope ${ARGN})
  if(NOT TARGET Eigen3::Eigen)
    find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  endif()
  find_package(Threads REQUIRED)
  find_package(Boost 1.74 QUIET CONFIG)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json 3.11 QUIET)
  endif()
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(HADES_STB QUIET IMPORTED_TARGET ${scope} stb)
    pkg_check_modules(HADES_CLP QUIET IMPORTED_TARGET ${scope} clp)
  endif()

  hades_library(hades Eigen3::Eigen Threads::Threads)
  target_compile_features(hades::hades INTERFACE cxx_std_20)
  target_include_directories(hades::hades INTERFACE ${include_dir})

  hades_library(boost_graph hades::hades Boost::headers)
  hades_library(lp hades::boost_graph PkgConfig::HADES_CLP)
  hades_library(io hades::hades Boost::headers nlohmann_json::nlohmann_json PkgConfig::HADES_STB)
  hades_library(mpi hades::hades MPI::MPI_CXX)
  if(TARGET hades::mpi)
    # hades calls the C interface alone.
    target_compile_definitions(hades::mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
endfunction()

# hades_library(NAME DEPENDENCIES...) adds hades::NAME, in the caller's `scope`, if they all exist.
function(hades_library name)
  foreach(dependency IN LISTS ARGN)
    if(NOT TARGET ${dependency})
      return()
    endif()
  endforeach()
  add_library(hades::${name} INTERFACE IMPORTED ${scope})
  target_link_libraries(hades::${name} INTERFACE ${ARGN})
endfunction()

function(hades_report_missing_libraries)
  foreach(name IN LISTS hades_optional_libraries)
    if(NOT TARGET hades::${name})
      message(STATUS "hades::${name} is left out: it needs ${hades_${name}_needs}")
    endif()
  endforeach()
endfunction()
