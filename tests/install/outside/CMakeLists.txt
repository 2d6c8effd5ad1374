cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

find_package(profmill REQUIRED)
add_executable(outside main.cc)
target_link_libraries(outside PRIVATE profmill::profmill)
