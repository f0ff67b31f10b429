add_library(sensorium_records STATIC output_log.cc records.cc)
target_link_libraries(sensorium_records PUBLIC absl::status absl::statusor absl::strings
                                        PRIVATE nlohmann_json::nlohmann_json)

add_library(sensorium_convert STATIC
  converter.cc
  early_cut.cc
  event_log.cc
  fault_line.cc
  final_cut.cc
  objects.cc
  payloads.cc
  plans.cc
  process_family.cc
  scalar_text.cc
  source_hashes.cc
  spool_contents.cc
  spool_file.cc
  spool_outline.cc
  summary_tables.cc
  thread_builder.cc
  thread_endings.cc
  thread_rows.cc
  trace_builder.cc
  trace_meta.cc
  utf8.cc
  value_json.cc
  values.cc)
target_link_libraries(sensorium_convert
  PUBLIC sensorium_driver_support sensorium_records sensorium_trace absl::flat_hash_map
         absl::flat_hash_set absl::node_hash_map
  PRIVATE absl::int128 absl::str_format PkgConfig::RAPIDJSON PkgConfig::SODIUM Threads::Threads)
