add_library(sensorium_records STATIC output_log.cc proc_files.cc records.cc)
target_link_libraries(sensorium_records PUBLIC absl::status absl::statusor absl::strings
                                        PRIVATE nlohmann_json::nlohmann_json sensorium_driver_support)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/(output_log|proc_files|records)\\.cc$")
add_library(sensorium_convert STATIC ${sources})
target_link_libraries(sensorium_convert
  PUBLIC sensorium_driver_support sensorium_records sensorium_trace absl::flat_hash_map
         absl::flat_hash_set absl::node_hash_map
  PRIVATE absl::int128 absl::str_format PkgConfig::RAPIDJSON sensorium_trace_reader Threads::Threads)
