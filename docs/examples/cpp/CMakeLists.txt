cmake_minimum_required(VERSION 3.25)
project(add_belief LANGUAGES CXX)

find_package(Forge 0.1 REQUIRED)

add_executable(add_belief main.cc)
target_link_libraries(add_belief PRIVATE Forge::client)
