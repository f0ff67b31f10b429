# Read by the shadow tree's first project() call, after the toolchain file. It keeps the shadow
# tree's compilers in place, gives test discovery more time, and has ctest read
# test_hooks.cmake. The SENSORIUM_* variables come from shadow_tree.cc.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.24)

# A toolchain file may have chosen a compiler, and a project may choose one at any later point.
function(_sensorium_keep_compiler variable access value)
  string(REPLACE "CMAKE_" "SENSORIUM_" ours "${variable}")
  if(access STREQUAL "MODIFIED_ACCESS" AND value AND NOT value STREQUAL "${${ours}}")
    set(${variable} "${${ours}}" PARENT_SCOPE)
  endif()
endfunction()

foreach(_sensorium_language C CXX)
  set(CMAKE_${_sensorium_language}_COMPILER "${SENSORIUM_${_sensorium_language}_COMPILER}"
      CACHE FILEPATH "Clang with Sensorium's probes" FORCE)
  set(CMAKE_${_sensorium_language}_COMPILER "${SENSORIUM_${_sensorium_language}_COMPILER}")
  variable_watch(CMAKE_${_sensorium_language}_COMPILER _sensorium_keep_compiler)
endforeach()

# gtest_discover_tests() has no setting for all its calls, so this scales its parsed argument,
# under each name that versions of CMake have given it.
function(_sensorium_scale_discovery variable access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value MATCHES "^[0-9]+$")
    math(EXPR value "${value} * ${SENSORIUM_TIMEOUT_SCALE}")
    set(${variable} "${value}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(_DISCOVERY_TIMEOUT _sensorium_scale_discovery)
variable_watch(arg_DISCOVERY_TIMEOUT _sensorium_scale_discovery)

function(_sensorium_finish)
  # ctest reads this property's file first of all.
  get_directory_property(first TEST_INCLUDE_FILE)
  get_directory_property(rest TEST_INCLUDE_FILES)
  set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${first} ${rest})
  set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILE
               "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/test_hooks.cmake")

  # The file also shows that the hooks were read.
  get_property(missing GLOBAL PROPERTY PACKAGES_NOT_FOUND)
  file(WRITE "${SENSORIUM_STATE_DIR}/missing-packages" "${missing}")
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _sensorium_finish)

cmake_policy(POP)
