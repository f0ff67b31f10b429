add_library(trace_invariants STATIC trace_invariants.cc)
target_link_libraries(trace_invariants PRIVATE SQLite::SQLite3)

add_executable(program-runner main.cc mcp_parity.cc script.cc)
target_link_libraries(program-runner PRIVATE nlohmann_json::nlohmann_json PkgConfig::RE2
                                             sensorium_driver_support trace_invariants)
target_compile_definitions(program-runner PRIVATE SENSORIUM_BIN_DIR="${SENSORIUM_BIN_DIR}"
                                                  SENSORIUM_LLVM_VERSION="${SENSORIUM_LLVM_VERSION}")
add_dependencies(program-runner cmake-sensorium sensorium)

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
      add_test(NAME "${directory}.${name}.${variant}" COMMAND program-runner "${program}" ${variant})
      set_tests_properties("${directory}.${name}.${variant}" PROPERTIES TIMEOUT 600)
    endforeach()
  endforeach()
endfunction()
