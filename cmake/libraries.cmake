# The header-only targets. An optional one exists only when its dependencies are found. The installed
# package runs this file too, so it offers what the user's machine has, whatever the installer's had.

set(hades_oldest_eigen 3.4)
set(hades_optional_libraries boost_graph lp io mpi)
set(hades_boost_graph_needs "Boost 1.74 (on Debian: libboost-dev)")
set(hades_lp_needs
    "Boost 1.74, COIN-OR Clp and pkg-config (on Debian: libboost-dev coinor-libclp-dev zlib1g-dev pkg-config)")
set(hades_io_needs
    "Boost 1.74, nlohmann-json 3.11, and stb or its headers in HADES_STB_INCLUDE_DIR (on Debian: libboost-dev nlohmann-json3-dev libstb-dev)")
set(hades_mpi_needs "an MPI (on Debian: libopenmpi-dev openmpi-bin)")

# Sets `hades_eigen_fault` to why Eigen cannot be used, or to nothing. It asks for no version, since
# Eigen 3.4 and Eigen 5 each refuse a request that the other accepts.
function(hades_find_eigen)
  set(hades_eigen_fault "" PARENT_SCOPE)
  if(TARGET Eigen3::Eigen)
    return()
  endif()
  find_package(Eigen3 QUIET NO_MODULE)
  set(need "hades needs Eigen ${hades_oldest_eigen} or later (on Debian: libeigen3-dev)")
  set(advice "Put its prefix in CMAKE_PREFIX_PATH, or the folder of Eigen3Config.cmake in Eigen3_DIR.")
  if(NOT Eigen3_FOUND)
    set(hades_eigen_fault "${need}, and found none. ${advice}" PARENT_SCOPE)
  elseif(Eigen3_VERSION VERSION_LESS hades_oldest_eigen)
    set(hades_eigen_fault "${need}, and found ${Eigen3_VERSION} in ${Eigen3_DIR}. ${advice}" PARENT_SCOPE)
    unset(Eigen3_DIR CACHE) # Or the next run would not search again.
  endif()
endfunction()

# hades_add_libraries(INCLUDE_DIR [GLOBAL]), once Eigen is found. Being imported, the targets need be
# in no export set of a project that links them.
function(hades_add_libraries include_dir)
  set(scope ${ARGN})
  find_package(Threads REQUIRED)
  find_package(Boost 1.74 QUIET CONFIG)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json 3.11 QUIET)
  endif()
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(HADES_CLP QUIET IMPORTED_TARGET ${scope} clp)
  endif()

  hades_library(hades Eigen3::Eigen Threads::Threads)
  target_compile_features(hades::hades INTERFACE cxx_std_20)
  target_include_directories(hades::hades INTERFACE ${include_dir})

  hades_library(boost_graph hades::hades Boost::headers)
  hades_library(lp hades::boost_graph PkgConfig::HADES_CLP)
  if(TARGET Boost::headers AND TARGET nlohmann_json::nlohmann_json)
    hades_find_stb(stb)
    hades_library(io hades::hades Boost::headers nlohmann_json::nlohmann_json ${stb})
  endif()
  hades_library(mpi hades::hades MPI::MPI_CXX)
  if(TARGET hades::mpi)
    # hades calls the C interface alone.
    target_compile_definitions(hades::mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
endfunction()

# Sets `result` to the name of stb's target, which exists only if stb is found. Debian has stb as a
# compiled library with a pkg-config file. Its author and other distributors give the headers alone.
function(hades_find_stb result)
  if(PkgConfig_FOUND AND NOT HADES_STB_INCLUDE_DIR)
    pkg_check_modules(HADES_STB QUIET IMPORTED_TARGET ${scope} stb)
    if(HADES_STB_FOUND)
      set(${result} PkgConfig::HADES_STB PARENT_SCOPE)
      return()
    endif()
  endif()
  set(${result} hades_stb PARENT_SCOPE)
  find_path(HADES_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb
            DOC "The folder of stb_image.h and stb_image_write.h")
  if(EXISTS "${HADES_STB_INCLUDE_DIR}/stb_image_write.h" AND NOT TARGET hades_stb)
    hades_compile_stb("${HADES_STB_INCLUDE_DIR}")
  endif()
endfunction()

# Each header is an object of its own in an archive, so the linker leaves out one that the program
# has compiled itself.
function(hades_compile_stb folder)
  add_library(hades_stb STATIC EXCLUDE_FROM_ALL)
  foreach(header IN ITEMS stb_image stb_image_write)
    string(TOUPPER ${header}_IMPLEMENTATION macro)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/hades_stb/${header}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#define ${macro}\n#include <${header}.h>\n")
    target_sources(hades_stb PRIVATE "${source}")
  endforeach()
  target_include_directories(hades_stb SYSTEM PUBLIC "${folder}")
  set_target_properties(hades_stb PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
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
