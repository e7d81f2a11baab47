# A user's project, which knows Headrace only as it is installed.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES CXX)

find_package(headrace 0.1 REQUIRED)
add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE headrace::headrace)
