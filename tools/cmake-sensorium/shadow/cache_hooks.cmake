# Given to the shadow tree's cmake with -C, so it sees the values of presets and -D options. It adds
# the other hooks to the files that project() reads, and keeps the user's.
#
# A project may hide either variable with one of its own, so both lead to project_hooks.cmake.
set(_sensorium_file "${CMAKE_CURRENT_LIST_DIR}/early_hooks.cmake")
if(NOT "${CMAKE_PROJECT_INCLUDE_BEFORE}" STREQUAL "${_sensorium_file}")
  set(SENSORIUM_INCLUDE_BEFORE "${CMAKE_PROJECT_INCLUDE_BEFORE}" CACHE STRING "" FORCE)
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${_sensorium_file}" CACHE STRING "" FORCE)
endif()

set(_sensorium_files ${CMAKE_PROJECT_TOP_LEVEL_INCLUDES} "${CMAKE_CURRENT_LIST_DIR}/project_hooks.cmake")
list(REMOVE_DUPLICATES _sensorium_files)
set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES "${_sensorium_files}" CACHE STRING "" FORCE)
