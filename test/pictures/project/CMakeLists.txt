# What the tests of `view` and `export` record. One of its tests fails, on purpose.
cmake_minimum_required(VERSION 3.20)
project(kiosk CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(GTest REQUIRED)
add_executable(kiosk_test kiosk_test.cc)
target_link_libraries(kiosk_test PRIVATE GTest::gtest_main)
