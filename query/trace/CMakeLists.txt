add_library(sensorium_trace STATIC
  inserter.cc
  payload_compactor.cc
  qualname.cc
  redaction.cc
  redaction_key.cc
  schema.cc
  secret_patterns.cc
  sqlite.cc
  store.cc
  writer.cc)
target_link_libraries(sensorium_trace
  PUBLIC absl::status absl::statusor absl::strings nlohmann_json::nlohmann_json
  PRIVATE absl::str_format absl::time PkgConfig::RAPIDJSON PkgConfig::RE2 PkgConfig::SODIUM
          SQLite::SQLite3)
