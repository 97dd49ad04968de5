# What `cmake --install` and `cpack` deliver. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/hades TYPE INCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

# The headers can be installed without building anything, so a program goes along only if built.
foreach(program IN ITEMS hades-cli hades-mpi)
  if(TARGET ${program})
    install(TARGETS ${program} OPTIONAL)
  endif()
endforeach()

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/hades)
configure_package_config_file(cmake/hades-config.cmake.in hades-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(hades-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/libraries.cmake ${PROJECT_BINARY_DIR}/hades-config.cmake
              ${PROJECT_BINARY_DIR}/hades-config-version.cmake
        DESTINATION ${package_dir})

function(hades_pkg_config name description requires)
  file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
       ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/hades.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
endfunction()

hades_pkg_config(hades "Structured prediction, in C++20" "eigen3 >= ${hades_oldest_eigen}")
hades_pkg_config(hades-io "Readers, model files and workflows of hades" "hades stb nlohmann_json")
hades_pkg_config(hades-lp "LP relaxations and branch-and-cut of hades" "hades clp")

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
