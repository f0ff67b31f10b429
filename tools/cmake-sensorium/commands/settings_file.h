// sensorium.toml, in which a project keeps its options.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/files.h"

namespace sensorium::driver {

// One key, as the command line would have it.
struct Setting {
  std::string option;
  std::vector<std::string> values;
  std::string place;  // The file and line.
};

// In the file's order, with paths made absolute. None if `source_dir` has no such file.
absl::StatusOr<std::vector<Setting>> ReadSettings(const fs::path& source_dir);

}  // namespace sensorium::driver
