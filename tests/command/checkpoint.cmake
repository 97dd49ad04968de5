find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(python Python3::Interpreter -B)
set(environment HADES=$<TARGET_FILE:hades-cli>)

# Image features are learned anew on resuming, so a segmentation checkpoint needs a build that rounds
# as the one that wrote it. That of the fixtures was optimised by g++ 12 for AVX-512, with Eigen 3.4.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES Eigen3::Eigen)
check_cxx_source_compiles("#include <Eigen/Core>
  static_assert(__GNUC__ == 12 && __AVX512F__ && EIGEN_MAJOR_VERSION == 4);
  int main() {}" HADES_ROUNDS_AS_FIXTURES)
unset(CMAKE_REQUIRED_LIBRARIES)
if(HADES_ROUNDS_AS_FIXTURES AND CMAKE_BUILD_TYPE STREQUAL Release)
  list(APPEND environment HADES_ROUNDS_AS_FIXTURES=1)
endif()

foreach(name IN ITEMS checkpoint outputs)
  add_test(NAME command-${name} COMMAND ${python} ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py)
  set_tests_properties(command-${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

if(TARGET hades-mpi)
  # Open MPI must be told to run as root, and with more ranks than cores. Ranks yield while they
  # wait, since other tests run beside them.
  list(APPEND environment HADES_MPI=$<TARGET_FILE:hades-mpi> MPIEXEC=${MPIEXEC_EXECUTABLE}
       HADES_DATA_DIR=${HADES_DATA_DIR} OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
       OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
       OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_hwloc_base_binding_policy=none)
  add_test(NAME mpi COMMAND ${python} ${CMAKE_CURRENT_LIST_DIR}/mpi_test.py Ranks)
  add_test(NAME mpi-real-data COMMAND ${python} ${CMAKE_CURRENT_LIST_DIR}/mpi_test.py RealData)
  set_tests_properties(mpi mpi-real-data PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endif()
