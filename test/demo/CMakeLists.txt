# The project that `tools/dev demo` records. One of its tests fails, on purpose.
cmake_minimum_required(VERSION 3.20)
project(shop CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(checkout checkout.cc)

enable_testing()
find_package(GTest REQUIRED)
add_executable(checkout_test checkout_test.cc)
target_link_libraries(checkout_test PRIVATE checkout GTest::gtest_main)
add_test(NAME checkout_test COMMAND checkout_test)
