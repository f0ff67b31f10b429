# Sets `directory`, `folder` and `target` for a folder: /src/query/model, query/model, query.model.
macro(name_folder path)
  set(directory "${path}")
  cmake_path(ABSOLUTE_PATH directory NORMALIZE)
  string(REGEX REPLACE "/$" "" directory "${directory}")
  cmake_path(RELATIVE_PATH directory BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE folder)
  string(REPLACE "/" "." target "${folder}")
endmacro()

# check_folder(PATH [USES folder...])
#
# Makes the build fail if a file of the folder includes anything of this project but its own folder,
# those that it USES and those that they use. A folder must be checked before it is used, so no two
# can include each other. The check is a target: query.model.includes for query/model.
function(check_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  name_folder("${path}")
  set(allowed "${folder}")
  set(used_checks)
  foreach(used IN LISTS arg_USES)
    string(REPLACE "/" "." used_check "${used}.includes")
    if(NOT TARGET ${used_check})
      message(FATAL_ERROR "${folder} uses ${used}, which must be added before it")
    endif()
    get_target_property(more ${used_check} ALLOWED_FOLDERS)
    list(APPEND allowed ${more})
    list(APPEND used_checks ${used_check})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  file(GLOB files CONFIGURE_DEPENDS "${directory}/*.cc" "${directory}/*.cpp" "${directory}/*.h")
  set(checked "${CMAKE_CURRENT_BINARY_DIR}/${target}.checked")
  set(checker "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake")
  add_custom_command(
    OUTPUT "${checked}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFOLDER=${folder}"
            "-DALLOWED=${allowed}" "-DFILES=${files}" -P "${checker}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${checked}"
    DEPENDS ${files} "${checker}"
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)
  # As part of a library, it would wait for all that the library uses to be linked.
  add_custom_target(${target}.includes ALL DEPENDS "${checked}")
  if(used_checks)
    add_dependencies(${target}.includes ${used_checks})
  endif()
  set_target_properties(${target}.includes PROPERTIES ALLOWED_FOLDERS "${allowed}")
endfunction()

# add_folder(PATH [USES folder...] [HEADERS folder...] [LIBRARIES library...] [EXCEPT file...])
#
# Checks a folder and makes a library of its sources: query.model for query/model. HEADERS allows
# folders that are built in another way, and EXCEPT names sources that are built into something else.
function(add_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;HEADERS;LIBRARIES;EXCEPT")
  check_folder("${path}" USES ${arg_USES} ${arg_HEADERS})
  name_folder("${path}")
  string(REPLACE "/" "." used_targets "${arg_USES}")
  file(GLOB files CONFIGURE_DEPENDS "${directory}/*.cc" "${directory}/*.h")
  foreach(name IN LISTS arg_EXCEPT)
    list(REMOVE_ITEM files "${directory}/${name}")
  endforeach()
  add_library(${target} STATIC ${files})
  add_dependencies(${target} ${target}.includes)
  target_link_libraries(${target} PUBLIC ${used_targets} ${arg_LIBRARIES})
  # Making a precompiled header takes as long as most folders do, so all share one.
  if(NOT target STREQUAL "query.base")
    target_precompile_headers(${target} REUSE_FROM query.base)
  endif()
endfunction()
