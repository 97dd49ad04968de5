# Two targets of the lint, which allow no warning: headers-alone compiles each header by itself, and
# docs-code-clang gives clang all of them with the manual's code.
find_program(HADES_CLANG NAMES clang++-19 clang++)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Commands of our own get no flags from targets. -idirafter marks the dependencies as system
# headers, and leaves the standard search order alone.
set(flags -std=c++20 -Wall -Wextra -Werror -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
foreach(dependency IN ITEMS Eigen3::Eigen Boost::headers nlohmann_json::nlohmann_json
                            PkgConfig::HADES_STB hades_stb PkgConfig::HADES_CLP MPI::MPI_CXX)
  if(TARGET ${dependency})
    set(folders $<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>)
    list(APPEND flags "$<$<BOOL:${folders}>:-idirafter$<JOIN:${folders},$<SEMICOLON>-idirafter>>")
  endif()
endforeach()

add_custom_target(headers-alone VERBATIM COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/.ci/headers_alone.py
          ${PROJECT_SOURCE_DIR}/include ${CMAKE_CXX_COMPILER} ${flags})

set(checks ${PROJECT_SOURCE_DIR}/tests/interface)
add_custom_target(docs-code-clang VERBATIM COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter -B ${checks}/snippets_test.py --write snippets.cpp
  COMMAND ${HADES_CLANG} ${flags} -I${PROJECT_SOURCE_DIR}/include -fsyntax-only
          -include ${PROJECT_BINARY_DIR}/tests/every_header.cpp snippets.cpp)

# Two tests with the same flags: the manual's code with its own includes, and the last release's.
add_test(NAME manual-snippets COMMAND_EXPAND_LISTS
         COMMAND Python3::Interpreter -B ${checks}/snippets_test.py ${CMAKE_CXX_COMPILER} ${flags})
add_test(NAME released-interface COMMAND_EXPAND_LISTS
         COMMAND Python3::Interpreter -B ${checks}/release_test.py ${CMAKE_CXX_COMPILER} ${flags}
                 -DHADES_TEST_MPI=$<TARGET_EXISTS:hades::mpi>)
set_tests_properties(manual-snippets released-interface PROPERTIES COST 60 SKIP_RETURN_CODE 77)
