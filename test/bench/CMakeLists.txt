add_executable(sensorium-bench main.cc)
target_link_libraries(sensorium-bench PRIVATE absl::str_format PkgConfig::RE2 sensorium_driver_support)
target_compile_definitions(sensorium-bench PRIVATE
  SENSORIUM_BIN_DIR="${SENSORIUM_BIN_DIR}"
  SENSORIUM_LLVM_VERSION="${SENSORIUM_LLVM_VERSION}"
  SENSORIUM_WORKLOAD="${CMAKE_CURRENT_SOURCE_DIR}/workload.c")
set_target_properties(sensorium-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
