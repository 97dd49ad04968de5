cmake_minimum_required(VERSION 3.25)
project(hades VERSION 0.1.0 DESCRIPTION "Structured prediction" LANGUAGES CXX)

include(cmake/libraries.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
  include(cmake/headers_alone.cmake)
  enable_testing()
  add_subdirectory(tools)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
