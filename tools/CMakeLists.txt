find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
hades_program(hades-cli SOURCES ${sources} LIBRARIES hades::io hades::lp CLI11::CLI11 fmt::fmt)
set_target_properties(hades-cli PROPERTIES OUTPUT_NAME hades
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(hades-cli PRIVATE HADES_VERSION="${PROJECT_VERSION}")
# Parsing is no hot path, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
