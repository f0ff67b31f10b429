# What the tests of `view` and `export` record. Some of its tests fail, on purpose.
cmake_minimum_required(VERSION 3.20)
project(kiosk CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(GTest REQUIRED)
add_executable(kiosk_test kiosk_test.cc)
target_link_libraries(kiosk_test PRIVATE GTest::gtest_main)
add_executable(stall_test stall_test.cc)
target_link_libraries(stall_test PRIVATE GTest::gmock_main)
