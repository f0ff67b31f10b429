// A configure preset's build tree and environment. CMake has no command that tells them.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_PRESETS_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_PRESETS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::driver {

struct Preset {
  std::string name;
  fs::path build_dir;           // Empty if the preset names none.
  std::vector<fs::path> files;  // Every presets file that was read.
  EnvironmentChanges environment;
};

absl::StatusOr<Preset> LoadPreset(const fs::path& source_dir, const std::string& name);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_PRESETS_H_
