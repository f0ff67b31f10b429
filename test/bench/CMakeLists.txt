add_executable(sensorium-bench main.cc)
add_executable(sensorium-bench-refocus refocus_main.cc)
foreach(bench sensorium-bench sensorium-bench-refocus)
  target_link_libraries(${bench} PRIVATE absl::str_format PkgConfig::RE2 sensorium_driver_support)
  target_compile_definitions(${bench} PRIVATE
    SENSORIUM_BIN_DIR="${SENSORIUM_BIN_DIR}"
    SENSORIUM_LLVM_VERSION="${SENSORIUM_LLVM_VERSION}"
    SENSORIUM_WORKLOAD="${CMAKE_CURRENT_SOURCE_DIR}/workload.c")
  set_target_properties(${bench} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SENSORIUM_BIN_DIR}")
endforeach()
