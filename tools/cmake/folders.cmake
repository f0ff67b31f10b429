# add_folder(PATH [USES folder...] [HEADERS folder...] [LIBRARIES library...] [EXCEPT file...])
#
# Makes a library of the sources in one folder, and names it after the folder's path from the top:
# query/model/state is query.model.state. Its files may include only their own folder, those that
# it USES and those that they use. A folder must be added before it is used, so no two can include
# each other. HEADERS allows folders that are built in another way, and EXCEPT names sources that
# are built into something else.
function(add_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;HEADERS;LIBRARIES;EXCEPT")
  cmake_path(ABSOLUTE_PATH path NORMALIZE OUTPUT_VARIABLE directory)
  string(REGEX REPLACE "/$" "" directory "${directory}")
  cmake_path(RELATIVE_PATH directory BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE folder)
  string(REPLACE "/" "." target "${folder}")

  set(allowed "${folder}" ${arg_HEADERS})
  string(REPLACE "/" "." used_targets "${arg_USES}")
  foreach(used IN LISTS used_targets)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${folder} uses ${used}, which must be added before it")
    endif()
    get_target_property(more ${used} ALLOWED_FOLDERS)
    list(APPEND allowed ${more})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  file(GLOB files CONFIGURE_DEPENDS "${directory}/*.cc" "${directory}/*.h")
  set(checked "${CMAKE_CURRENT_BINARY_DIR}/${target}.checked")
  set(checker "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake")
  add_custom_command(
    OUTPUT "${checked}"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DALLOWED=${allowed}" "-DFILES=${files}"
            -P "${checker}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${checked}"
    DEPENDS ${files} "${checker}"
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)
  # As part of the library, it would wait for all that the library uses to be linked.
  add_custom_target(${target}.includes DEPENDS "${checked}")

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
  set_target_properties(${target} PROPERTIES ALLOWED_FOLDERS "${allowed}")
endfunction()
