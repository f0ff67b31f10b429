// A preset's build tree and environment. CMake has no command that tells them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/process.h"

namespace sensorium::driver {

enum class PresetKind : uint8_t { kConfigure, kTest };

// ctest applies a test preset itself. These are the fields that the driver has to know too.
struct TestPreset {
  std::string name;
  std::string configuration;
  double timeout = 0;  // In seconds; 0 if it sets none.
};

// A configure preset.
struct Preset {
  std::string name;
  fs::path build_dir;           // Empty if the preset names none.
  std::vector<fs::path> files;  // Every presets file that was read.
  EnvironmentChanges environment;
  std::optional<TestPreset> tests;  // The one that led to it, if any.
};

// `preferred` decides where presets of both kinds have the name.
absl::StatusOr<Preset> LoadPreset(const fs::path& source_dir, const std::string& name,
                                  PresetKind preferred = PresetKind::kConfigure);

}  // namespace sensorium::driver
