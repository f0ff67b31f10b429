# What the tests of `dap` and --sarif record. Two of its tests fail, on purpose.
cmake_minimum_required(VERSION 3.20)
project(depot CXX)

enable_testing()
find_package(GTest REQUIRED)
add_executable(depot_test depot_test.cc src/depot.cc)
target_link_libraries(depot_test PRIVATE GTest::gtest_main)
add_test(NAME depot_test COMMAND depot_test)
