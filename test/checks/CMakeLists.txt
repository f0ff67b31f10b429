# Each of the project's own checks is given something wrong, which it must refuse.
add_executable(broken-invariant broken_invariant.cc)
target_link_libraries(broken-invariant PRIVATE query.base)

add_library(listener-abi OBJECT listener_abi.cc)
target_compile_options(listener-abi PRIVATE -Wno-unknown-pragmas)

foreach(check architecture enum_names includes invariants runner_script runner_traces)
  add_test(NAME checks.${check} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" ${check})
  set_property(TEST checks.${check} PROPERTY ENVIRONMENT
    "BIN_DIR=${SENSORIUM_BIN_DIR}" "BROKEN_INVARIANT=$<TARGET_FILE:broken-invariant>"
    "COMPILER=${CMAKE_CXX_COMPILER}" "RUNNER=$<TARGET_FILE:program-runner>")
endforeach()
