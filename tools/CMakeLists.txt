find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# Both programs link the same compiled verbs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(hades_verbs STATIC ${sources})
target_link_libraries(hades_verbs PRIVATE hades::io hades::lp CLI11::CLI11 fmt::fmt)
target_include_directories(hades_verbs PRIVATE .)
target_compile_definitions(hades_verbs PRIVATE HADES_VERSION="${PROJECT_VERSION}")
# The verbs instantiate the same templates, so they are one translation unit. Parsing stays apart:
# it is no hot path, and CLI11 is slow to optimise.
set_target_properties(hades_verbs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(grammar.cpp PROPERTIES COMPILE_OPTIONS -O1)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
hades_program(hades-cli SOURCES main.cpp LIBRARIES hades_verbs)
set_target_properties(hades-cli PROPERTIES OUTPUT_NAME hades)
add_custom_target(command DEPENDS hades-cli)
if(TARGET hades::mpi)
  hades_program(hades-mpi SOURCES mpi_main.cpp LIBRARIES hades_verbs hades::mpi)
  add_dependencies(command hades-mpi)
endif()
