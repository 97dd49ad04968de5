# A user's project. It fetches hades from HADES_URL if that is set, and else finds the installed one.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(HADES_URL)
  include(FetchContent)
  FetchContent_Declare(hades GIT_REPOSITORY ${HADES_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hades)
else()
  find_package(hades 0.2 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(minimal minimal.cpp)
target_link_libraries(minimal PRIVATE hades::hades)

foreach(name IN ITEMS boost_graph lp io mpi)
  if(TARGET hades::${name})
    message(STATUS "consumer sees hades::${name}")
  endif()
endforeach()

if(COMPONENTS)
  add_executable(components components.cpp)
  list(TRANSFORM COMPONENTS PREPEND hades::)
  target_link_libraries(components PRIVATE ${COMPONENTS})
endif()
