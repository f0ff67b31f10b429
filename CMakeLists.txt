cmake_minimum_required(VERSION 3.25)

# Recording needs Clang anyway, and it is the compiler that the tests are run with.
find_program(SENSORIUM_DEFAULT_CXX NAMES clang++-19 clang++-22)
if(SENSORIUM_DEFAULT_CXX AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER "${SENSORIUM_DEFAULT_CXX}")
endif()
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

# Whatever compiles this project, the probes are for one version of Clang.
set(known_llvm_versions 19 22)
set(default_llvm_version 19)
if(LLVM_DIR)
  find_package(LLVM REQUIRED CONFIG)
  set(default_llvm_version ${LLVM_VERSION_MAJOR})
endif()
set(SENSORIUM_LLVM_VERSION ${default_llvm_version} CACHE STRING "The Clang that recording uses")
set_property(CACHE SENSORIUM_LLVM_VERSION PROPERTY STRINGS ${known_llvm_versions})
if(NOT SENSORIUM_LLVM_VERSION IN_LIST known_llvm_versions)
  list(JOIN known_llvm_versions " or " known)
  message(FATAL_ERROR "SENSORIUM_LLVM_VERSION is ${SENSORIUM_LLVM_VERSION}; it can be ${known}")
endif()
find_package(LLVM ${SENSORIUM_LLVM_VERSION}.1 REQUIRED CONFIG
             HINTS "/usr/lib/llvm-${SENSORIUM_LLVM_VERSION}")
find_package(absl REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
include(tools/cmake/static_abseil.cmake)

add_compile_options(-Wall -Wextra)
if(NOT CMAKE_COMPILE_WARNING_AS_ERROR)
  # A switch without a default is how a new kind of row or event finds the code that must know of it.
  add_compile_options(-Werror=switch)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 sees these in sound uses of std::string and of LLVM's sets.
  add_compile_options(-Wno-array-bounds -Wno-maybe-uninitialized -Wno-restrict
                      -Wno-stringop-overflow -Wno-stringop-overread)
endif()
add_compile_definitions(SENSORIUM_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")

include(tools/cmake/folders.cmake)
add_subdirectory(rt)
add_subdirectory(llvm-pass)
add_subdirectory(clang-plugin)
add_subdirectory(query)
add_subdirectory(tools/cmake-sensorium)
add_subdirectory(tools/vscode)
add_subdirectory(tools/package)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()

# Parsing the same library headers again is nearly half of the time that most files take.
function(precompile targets)
  foreach(target IN LISTS targets)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${ARGN})
      # Or ccache would miss whenever the header is made again.
      target_compile_options(${target} PRIVATE
                             "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
    endif()
  endforeach()
endfunction()
set(usual <algorithm> <filesystem> <functional> <map> <memory> <optional> <set> <variant> <vector>
          <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_join.h>)
precompile(query.base ${usual} <absl/container/flat_hash_map.h>)
precompile(sensorium-bench ${usual})
precompile("convert_test;driver_command_test;driver_unit_test" ${usual} <gmock/gmock.h>)
precompile(query_test ${usual} <gmock/gmock.h> <nlohmann/json.hpp>)
precompile(sensorium-plugin <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>)
precompile(sensorium-pass <llvm/IR/IRBuilder.h>)
