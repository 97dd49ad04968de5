# A user's project that reads and writes images in several files.
cmake_minimum_required(VERSION 3.25)
project(images LANGUAGES CXX)

find_package(hades REQUIRED COMPONENTS io)

add_library(code OBJECT encode.cpp main.cpp)
target_link_libraries(code PUBLIC hades::io)

add_executable(images)
target_link_libraries(images PRIVATE code)

add_executable(images_with_own_stb own_stb.cpp)
target_link_libraries(images_with_own_stb PRIVATE code)
