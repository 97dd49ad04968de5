# Two targets of the lint, which allow no warning: headers-alone compiles each header by itself, and
# docs-code-clang gives clang all of them with the manual's code.
find_program(HADES_CLANG NAMES clang++-19 clang++)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# -idirafter marks the dependencies as system headers, and leaves the standard search order alone.
set(library ${PROJECT_SOURCE_DIR}/include)
set(folders $<TARGET_PROPERTY:docs-code,INCLUDE_DIRECTORIES>)
set(definitions $<TARGET_PROPERTY:docs-code,COMPILE_DEFINITIONS>)
set(flags -std=c++20 -Wall -Wextra -Werror "-D$<JOIN:${definitions},$<SEMICOLON>-D>"
          "-idirafter$<JOIN:$<FILTER:${folders},EXCLUDE,^${library}$>,$<SEMICOLON>-idirafter>")

add_custom_target(headers-alone VERBATIM COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/.ci/headers_alone.py ${library}
          ${CMAKE_CXX_COMPILER} ${flags})
add_custom_target(docs-code-clang VERBATIM COMMAND_EXPAND_LISTS
  COMMAND ${HADES_CLANG} ${flags} -I${library} -fsyntax-only ${PROJECT_BINARY_DIR}/tests/docs_code.cpp)
add_dependencies(docs-code-clang docs-source)
