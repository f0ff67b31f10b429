# What the recorder shares with the queries: the schema, the writer, the store and redaction.
add_library(sensorium_trace STATIC
  batch_queue.cc
  inserter.cc
  known_secrets.cc
  labelled_secrets.cc
  leftovers.cc
  payload_compactor.cc
  qualname.cc
  redaction.cc
  redaction_key.cc
  quantity.cc
  schema.cc
  secret_names.cc
  secret_patterns.cc
  sqlite.cc
  store.cc
  text_spans.cc
  writer.cc)
target_link_libraries(sensorium_trace
  PUBLIC absl::status absl::statusor absl::strings nlohmann_json::nlohmann_json
  PRIVATE absl::str_format absl::time PkgConfig::RE2 PkgConfig::SODIUM SQLite::SQLite3 Threads::Threads)

add_library(sensorium_trace_reader STATIC
  capture_redactor.cc
  errors.cc
  json_tape.cc
  meta.cc
  outline.cc
  payload.cc
  pins.cc
  reader.cc
  retrofit.cc
  rewrite.cc
  run_index.cc
  run_reference.cc)
target_link_libraries(sensorium_trace_reader
  PUBLIC sensorium_trace
  PRIVATE absl::cord absl::str_format absl::time PkgConfig::RAPIDJSON PkgConfig::RE2)
