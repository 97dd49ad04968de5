# Each test takes hades into a project outside the checkout in one of the ways that users do.
find_path(HADES_STB_TEST_HEADERS stb_image.h PATH_SUFFIXES stb REQUIRED
          HINTS ${HADES_STB_INCLUDE_DIR} ${HADES_STB_INCLUDE_DIRS})
foreach(way IN ITEMS copied installed fetched pkg_config archive stb_headers)
  add_test(NAME packaging-${way} COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/drop_in.sh ${way}
                                         ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging-${way} PROPERTIES COST 20 ENVIRONMENT
    "CXX=${CMAKE_CXX_COMPILER};STB=${HADES_STB_TEST_HEADERS};EIGEN=$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
endforeach()
