# Two targets of the lint, which allow no warning: headers-alone compiles each header by itself, and
# docs-code-clang gives clang all of them with the manual's code.
find_program(HADES_CLANG NAMES clang++-19 clang++)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Commands of our own get no flags from targets. -idirafter marks the dependencies as system
# headers, and leaves the standard search order alone.
set(flags -std=c++20 -Wall -Wextra -Werror -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
foreach(dependency IN ITEMS Eigen3::Eigen Boost::headers nlohmann_json::nlohmann_json
                            PkgConfig::HADES_STB PkgConfig::HADES_CLP MPI::MPI_CXX)
  if(TARGET ${dependency})
    set(folders $<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>)
    list(APPEND flags "$<$<BOOL:${folders}>:-idirafter$<JOIN:${folders},$<SEMICOLON>-idirafter>>")
  endif()
endforeach()

add_custom_target(headers-alone VERBATIM COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/.ci/headers_alone.py
          ${PROJECT_SOURCE_DIR}/include ${CMAKE_CXX_COMPILER} ${flags})

add_custom_target(docs-code-clang VERBATIM COMMAND_EXPAND_LISTS
  COMMAND ${HADES_CLANG} ${flags} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests
          -I${PROJECT_BINARY_DIR}/tests -fsyntax-only ${PROJECT_BINARY_DIR}/tests/docs_code.cpp)
add_dependencies(docs-code-clang docs-source)
