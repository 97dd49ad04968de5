# The target headers-alone compiles each header as the only include of a file, under -Wall -Wextra
# -Werror and no exceptions to them, and all of them together in one more.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/*.hpp)
set(folder ${PROJECT_BINARY_DIR}/headers-alone)
set(sources ${folder}/together.cpp)
set(all_includes "")
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${folder}/${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${folder}/${header}.cpp)
  string(APPEND all_includes "#include <${header}>\n")
endforeach()
file(CONFIGURE OUTPUT ${folder}/together.cpp CONTENT "${all_includes}")

add_library(headers-alone OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(headers-alone PRIVATE hades::io hades::lp $<TARGET_NAME_IF_EXISTS:hades::mpi>)
set_target_properties(headers-alone PROPERTIES COMPILE_OPTIONS "-fsyntax-only;-Wall;-Wextra;-Werror")
