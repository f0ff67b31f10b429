cmake_minimum_required(VERSION 3.25)
project(sensorium VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The driver finds what it adds to a user's build at ../lib/sensorium from its own directory.
set(SENSORIUM_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(SENSORIUM_LIB_DIR "${PROJECT_BINARY_DIR}/lib/sensorium")

set(SENSORIUM_LLVM_VERSION 19)
find_package(LLVM ${SENSORIUM_LLVM_VERSION}.1 REQUIRED CONFIG
             HINTS "/usr/lib/llvm-${SENSORIUM_LLVM_VERSION}")
find_package(absl REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

add_compile_options(-Wall -Wextra)
add_compile_definitions(SENSORIUM_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")

add_subdirectory(rt)
add_subdirectory(clang-plugin)
add_subdirectory(llvm-pass)
add_subdirectory(query)
add_subdirectory(tools/cmake-sensorium)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
