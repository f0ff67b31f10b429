# Fails if one of FILES, which are FOLDER's, includes a folder of this project that is not ALLOWED.
cmake_minimum_required(VERSION 3.25)

set(ours "^ *# *include *[\"<]((\\.\\.|clang-plugin|llvm-pass|query|rt|test|tools)(/[^\">]*)?)/[^/\">]*[\">]")
foreach(file IN LISTS FILES)
  file(STRINGS "${file}" lines REGEX "${ours}")
  foreach(line IN LISTS lines)
    if(line MATCHES "${ours}" AND NOT CMAKE_MATCH_1 IN_LIST ALLOWED)
      message(SEND_ERROR "${file}: ${FOLDER} does not use ${CMAKE_MATCH_1}:\n  ${line}")
    endif()
  endforeach()
endforeach()
