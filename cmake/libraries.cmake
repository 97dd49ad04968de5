# The header-only targets. An optional one exists only when its dependencies are found.
include(GNUInstallDirs)

function(hades_library name)
  add_library(hades_${name} INTERFACE)
  add_library(hades::${name} ALIAS hades_${name})
  set_target_properties(hades_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(hades_${name} INTERFACE ${ARGN})
endfunction()

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
find_package(Boost 1.74 QUIET CONFIG)
find_package(nlohmann_json 3.11 QUIET)
find_package(MPI QUIET COMPONENTS CXX)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(HADES_STB QUIET IMPORTED_TARGET GLOBAL stb)
  pkg_check_modules(HADES_CLP QUIET IMPORTED_TARGET GLOBAL clp)
endif()

hades_library(hades Eigen3::Eigen Threads::Threads)
target_compile_features(hades_hades INTERFACE cxx_std_20)
target_include_directories(hades_hades INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(Boost_FOUND)
  hades_library(boost_graph hades::hades Boost::headers)
endif()
if(Boost_FOUND AND HADES_CLP_FOUND)
  hades_library(lp hades::boost_graph PkgConfig::HADES_CLP)
endif()
if(Boost_FOUND AND nlohmann_json_FOUND AND HADES_STB_FOUND)
  hades_library(io hades::hades Boost::headers nlohmann_json::nlohmann_json PkgConfig::HADES_STB)
endif()
if(MPI_CXX_FOUND)
  hades_library(mpi hades::hades MPI::MPI_CXX)
  # hades calls the C interface alone.
  target_compile_definitions(hades_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
