add_library(sensorium_records STATIC output_log.cc records.cc)
target_link_libraries(sensorium_records PUBLIC absl::status absl::statusor absl::strings
                                        PRIVATE nlohmann_json::nlohmann_json)
