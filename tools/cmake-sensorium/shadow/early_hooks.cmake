# Read at the start of each project() call, in place of the user's CMAKE_PROJECT_INCLUDE_BEFORE.
foreach(_sensorium_file IN LISTS SENSORIUM_INCLUDE_BEFORE)
  include("${_sensorium_file}" NO_POLICY_SCOPE)
endforeach()

# The project may have set the list of top-level includes by now, and its toolchain file may yet.
if(NOT COMMAND _sensorium_keep_hooks)
  function(_sensorium_keep_hooks variable access value)
    if("${access}" STREQUAL "MODIFIED_ACCESS")
      set(${variable} ${value} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/project_hooks.cmake" PARENT_SCOPE)
    endif()
  endfunction()
  variable_watch(CMAKE_PROJECT_TOP_LEVEL_INCLUDES _sensorium_keep_hooks)
  set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES "${CMAKE_PROJECT_TOP_LEVEL_INCLUDES}")
endif()
