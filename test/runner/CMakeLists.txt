add_library(trace_invariants STATIC trace_invariants.cc)
target_link_libraries(trace_invariants PRIVATE SQLite::SQLite3)

add_library(test_programs STATIC project.cc script.cc)
target_link_libraries(test_programs PUBLIC query.base)

add_executable(program-runner main.cc mcp_parity.cc)
target_link_libraries(program-runner PRIVATE test_programs trace_invariants)
add_dependencies(program-runner cmake-sensorium sensorium)

# The variant other-clang uses the same programs with the probes for the other version of Clang.
set(other_llvm_version ${known_llvm_versions})
list(REMOVE_ITEM other_llvm_version ${SENSORIUM_LLVM_VERSION})
add_test(NAME other-clang COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/other-clang" ${other_llvm_version}
         "${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}")
set_tests_properties(other-clang PROPERTIES FIXTURES_SETUP other-clang COST 1000 ENVIRONMENT
                     "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")

# Adds a test for each variant of each program in a directory under test/.
function(add_program_tests directory)
  file(GLOB programs CONFIGURE_DEPENDS "${directory}/*.c" "${directory}/*.cc")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
  foreach(program IN LISTS programs)
    cmake_path(GET program STEM name)
    file(STRINGS "${program}" variants REGEX "^// variants: ")
    string(REPLACE "// variants: " "" variants "${variants}")
    separate_arguments(variants)
    if(NOT variants)
      set(variants O0)
    endif()
    foreach(variant IN LISTS variants)
      set(test "${directory}.${name}.${variant}")
      if(variant STREQUAL "other-clang")
        add_test(NAME ${test} COMMAND program-runner "${program}" ${variant}
                                      "${PROJECT_BINARY_DIR}/other-clang/bin")
        set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED other-clang)
      else()
        add_test(NAME ${test} COMMAND program-runner "${program}" ${variant} "${SENSORIUM_BIN_DIR}")
      endif()
      set_tests_properties(${test} PROPERTIES TIMEOUT 600)
    endforeach()
  endforeach()
endfunction()
