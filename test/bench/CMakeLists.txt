file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(sensorium-bench ${sources})
target_link_libraries(sensorium-bench PRIVATE test_programs tools.cmake-sensorium.records
                                              tools.cmake-sensorium.shadow query.trace.store)
target_compile_definitions(sensorium-bench PRIVATE
  SENSORIUM_BIN_DIR="${SENSORIUM_BIN_DIR}"
  SENSORIUM_CORPUS="${PROJECT_SOURCE_DIR}/test/corpus"
  SENSORIUM_LLVM_VERSION="${SENSORIUM_LLVM_VERSION}"
  SENSORIUM_NODE_DIR="${CMAKE_CURRENT_BINARY_DIR}/../agents"
  SENSORIUM_PAGE_TIMER="${CMAKE_CURRENT_SOURCE_DIR}/time_page.mjs"
  SENSORIUM_STEP_TIMER="${CMAKE_CURRENT_SOURCE_DIR}/time_steps.mjs"
  SENSORIUM_WORKLOAD="${CMAKE_CURRENT_SOURCE_DIR}/workload.c")
# It spends its time waiting for other programs.
target_compile_options(sensorium-bench PRIVATE -O0)
set_target_properties(sensorium-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
set_target_properties(sensorium-bench PROPERTIES UNITY_BUILD OFF)  # Its files reuse local names.
