# Read by ctest ahead of the shadow tree's own test files. It puts the launcher in front of every
# test and scales every timeout, leaving all other properties to ctest.
#
# ctest.cc sets:
#   _sensorium_launcher         the launcher and its first arguments, as CMake code; may be empty
#   _sensorium_timeout_percent  --timeout-scale, times 100
#
# Arguments are passed on as "${ARGV1}" and so on, since a list would lose empty ones and split
# those that hold a semicolon.
cmake_policy(PUSH)
cmake_policy(VERSION 3.24)

# Where ctest looks for a command that is not a file: under a configuration's name, then on PATH.
function(_sensorium_find_fallback result command)
  set(configurations "${CTEST_CONFIGURATION_TYPE}")
  if(configurations STREQUAL "")
    set(configurations Release Debug MinSizeRel RelWithDebInfo Deployment Development)
  endif()
  cmake_path(GET command PARENT_PATH directory)
  cmake_path(GET command FILENAME name)
  foreach(configuration IN LISTS configurations)
    cmake_path(APPEND directory "${configuration}" "${name}" OUTPUT_VARIABLE inside)
    foreach(candidate IN ITEMS "${inside}" "${configuration}/${command}")
      if(EXISTS "${candidate}" AND NOT IS_DIRECTORY "${candidate}")
        set(${result} "${candidate}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
  string(REPLACE ":" ";" path "$ENV{PATH}")
  foreach(directory IN LISTS path)
    if(EXISTS "${directory}/${name}" AND NOT IS_DIRECTORY "${directory}/${name}")
      set(${result} "${directory}/${name}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(add_test name)
  set(arguments "")
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE 1 ${last})
    # project_hooks.cmake may have moved a program that the test names by its path.
    set(key "moved:${ARGV${i}}")
    if(DEFINED "${key}")
      set(ARGV${i} "${${key}}")
    endif()
    string(APPEND arguments " \"\${ARGV${i}}\"")
  endforeach()

  # NOT_AVAILABLE is CMake's word for a test that is not in this configuration.
  if(_sensorium_launcher STREQUAL "" OR ARGV1 STREQUAL "NOT_AVAILABLE")
    cmake_language(EVAL CODE "_add_test(\"\${name}\" ${arguments})")
    return()
  endif()
  set(fallback "")
  if(NOT IS_ABSOLUTE "${ARGV1}" OR NOT EXISTS "${ARGV1}")
    _sensorium_find_fallback(fallback "${ARGV1}")
  endif()
  cmake_language(EVAL CODE
    "_add_test(\"\${name}\" ${_sensorium_launcher} \"\${name}\" \"\${fallback}\" ${arguments})")
  # ctest now always finds a program to run; this keeps a missing one "Not Run".
  if(fallback STREQUAL "" AND NOT (IS_ABSOLUTE "${ARGV1}" AND EXISTS "${ARGV1}"))
    _set_tests_properties("${name}" PROPERTIES REQUIRED_FILES "${ARGV1}")
  endif()
endfunction()

# Scales the number of seconds that the variable's value starts with.
function(_sensorium_scale_seconds variable)
  if("${${variable}}" MATCHES "^([0-9]+)\\.?([0-9]*)(;.*)?$")
    set(rest "${CMAKE_MATCH_3}")
    string(SUBSTRING "${CMAKE_MATCH_2}000" 0 3 thousandths)
    math(EXPR scaled "(${CMAKE_MATCH_1} * 1000 + ${thousandths}) * ${_sensorium_timeout_percent}")
    set(${variable} "${scaled}e-5${rest}" PARENT_SCOPE)
  endif()
endfunction()

function(set_tests_properties)
  set(arguments "")
  set(next "test")
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE ${last})
    if(next STREQUAL "key")
      set(next "value")
      if(ARGV${i} MATCHES "^TIMEOUT(_AFTER_MATCH)?$")
        set(next "seconds")
      endif()
    elseif(next STREQUAL "seconds")
      _sensorium_scale_seconds(ARGV${i})
      set(next "key")
    elseif(next STREQUAL "value" OR ARGV${i} STREQUAL "PROPERTIES")
      set(next "key")
    endif()
    string(APPEND arguments " \"\${ARGV${i}}\"")
  endforeach()
  cmake_language(EVAL CODE "_set_tests_properties(${arguments})")
endfunction()

cmake_policy(POP)
