# The target docs-code compiles every header of the library together, and the C++ of the manual.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(extract ${CMAKE_CURRENT_LIST_DIR}/extract.py)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(NOT TARGET hades::mpi)
  list(FILTER headers EXCLUDE REGEX "/mpi.hpp$")
endif()
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>")
list(JOIN headers "\n" includes)
file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}\n")

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT docs_code.cpp DEPENDS ${extract} ${pages}
                   COMMAND Python3::Interpreter ${extract} ${PROJECT_SOURCE_DIR} docs_code.cpp)
add_custom_target(docs-source DEPENDS docs_code.cpp)

add_library(docs-code OBJECT ${CMAKE_CURRENT_BINARY_DIR}/docs_code.cpp)
add_dependencies(docs-code docs-source)
target_link_libraries(docs-code PRIVATE hades::io hades::lp $<TARGET_NAME_IF_EXISTS:hades::mpi>)
target_include_directories(docs-code PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(docs-code PRIVATE -O0 -g0 -Wmissing-field-initializers)

add_test(NAME docs-links-and-excerpts COMMAND Python3::Interpreter ${extract} ${PROJECT_SOURCE_DIR})

# A definition that lacks `inline` would now be there twice.
add_test(NAME every-header-links-twice
         COMMAND ${CMAKE_CXX_COMPILER} -r -o twice.o $<TARGET_OBJECTS:docs-code> $<TARGET_OBJECTS:docs-code>)
