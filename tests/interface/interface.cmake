# What users see of the library: its layout, and the manual. The checks that need the compiler's
# flags are declared in cmake/header_checks.cmake.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/layers_test.py)
add_test(NAME manual COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/manual_test.py)

# Every header of the library in one translation unit.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
if(NOT TARGET hades::mpi)
  list(FILTER headers EXCLUDE REGEX "/mpi.hpp$")
endif()
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>")
list(JOIN headers "\n" includes)
file(CONFIGURE OUTPUT every_header.cpp CONTENT "${includes}\n")

add_library(every-header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp)
target_link_libraries(every-header PRIVATE hades::io hades::lp $<TARGET_NAME_IF_EXISTS:hades::mpi>)
target_compile_options(every-header PRIVATE -O0 -g0 -Wmissing-field-initializers)
set_target_properties(every-header PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Spares clang-tidy.

# A definition that lacks `inline` would now be there twice.
add_test(NAME every-header-links-twice
         COMMAND ${CMAKE_CXX_COMPILER} -r -o twice.o $<TARGET_OBJECTS:every-header>
                 $<TARGET_OBJECTS:every-header>)
