find_package(doctest REQUIRED)

set(HADES_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Real data sets, if any")

add_library(hades_test_main STATIC support/main.cpp)
target_link_libraries(hades_test_main PUBLIC doctest::doctest)
target_include_directories(hades_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(hades_test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  HADES_DATA_DIR="${HADES_DATA_DIR}"
  HADES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(hades_test_main PUBLIC $<$<CONFIG:Release>:-O2>)

# hades_tests(NAME SOURCES globs... LIBRARIES ... [REAL_DATA]) builds test-NAME as one translation
# unit, so that Eigen is parsed once. REAL_DATA lists the suite "real data" as a test of its own,
# which shows as skipped where the data sets are absent.
function(hades_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "REAL_DATA" "" "SOURCES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  hades_program(test-${name} SOURCES ${sources} LIBRARIES hades_test_main ${ARG_LIBRARIES})
  set_target_properties(test-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${name} COMMAND test-${name} "--test-suite-exclude=real data")
  if(ARG_REAL_DATA)
    add_test(NAME ${name}-real-data COMMAND test-${name} "--test-suite=real data")
    set_tests_properties(${name}-real-data PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
  endif()
endfunction()

# The folders mirror the library's. Those that instantiate the same templates share a program.
hades_tests(core SOURCES core/*.cpp exec/*.cpp graph/*.cpp schedule/*.cpp)
hades_tests(inference SOURCES inference/*.cpp workflow/infer_test.cpp
            LIBRARIES hades::io hades::boost_graph REAL_DATA)
hades_tests(polytope SOURCES polytope/*.cpp LIBRARIES hades::lp hades::io REAL_DATA)
hades_tests(model SOURCES model/*.cpp check/*.cpp REAL_DATA)
hades_tests(learn SOURCES learn/*_test.cpp)
hades_tests(gallery SOURCES gallery/*.cpp LIBRARIES hades::io REAL_DATA)
target_include_directories(test-gallery PRIVATE ${PROJECT_SOURCE_DIR}/examples)
hades_tests(io SOURCES io/*.cpp LIBRARIES hades::io REAL_DATA)
hades_tests(text SOURCES workflow/text/*.cpp workflow/tallies_test.cpp LIBRARIES hades::io REAL_DATA)
hades_tests(segmentation SOURCES vision/*.cpp workflow/segmentation/*.cpp
            LIBRARIES hades::io REAL_DATA)
target_include_directories(test-segmentation PRIVATE ${PROJECT_SOURCE_DIR}/examples)

# Tests of other kinds, such as scripts, are declared in their own folders.
hades_include_all(*/*.cmake)
