# Fails if one of FILES, which are FOLDER's, includes a folder of the project at ROOT that is not
# ALLOWED, or if a file of query/ or tools/ includes <fstream>, or holds SQL that is not
# its to know.
cmake_minimum_required(VERSION 3.25)

set(include "^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">]*)[\">]")
foreach(file IN LISTS FILES)
  if(FOLDER MATCHES "^(query|tools)/" AND NOT FOLDER MATCHES "^query/(model|trace)(/|$)")
    file(STRINGS "${file}" sql REGEX "\"(SELECT|INSERT|UPDATE|WHERE) |has_cpp_tables|[.>]edition\\(")
    if(sql)
      message(SEND_ERROR "${file}: only query/model and query/trace know a trace's SQL and who wrote "
                         "it. Use a Reader's rows, scans and properties:\n  ${sql}")
    endif()
  endif()
  file(STRINGS "${file}" lines REGEX "${include}")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "${include}")
      continue()  # What follows a semicolon in a comment.
    endif()
    set(header "${CMAKE_MATCH_1}")
    if(header STREQUAL "fstream" AND FOLDER MATCHES "^(query|tools)/")
      message(SEND_ERROR "${file}: use query/base/files.h, not <fstream>. A stream's descriptor is "
                         "inherited by any program that another thread starts, a recorded one too.")
    endif()
    if(EXISTS "${ROOT}/${FOLDER}/${header}")
      set(header "${FOLDER}/${header}")
    elseif(NOT header MATCHES "/" OR NOT EXISTS "${ROOT}/${header}")
      continue()
    endif()
    cmake_path(NORMAL_PATH header)
    cmake_path(GET header PARENT_PATH used)
    if(NOT used IN_LIST ALLOWED)
      message(SEND_ERROR "${file}: ${FOLDER} does not use ${used}:\n  ${line}")
    endif()
  endforeach()
endforeach()
