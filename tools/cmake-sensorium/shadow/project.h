// The user's project: its sources, its build tree if it has one, and where its shadow tree goes.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "tools/cmake-sensorium/shadow/cmake_cache.h"
#include "tools/cmake-sensorium/shadow/presets.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

struct Project {
  fs::path source_dir;
  fs::path build_dir;  // Empty if the project has not been configured.
  fs::path shadow_dir;
  CMakeCache cache;
  std::optional<Preset> preset;  // Set only if there is no build tree to take the options from.
  EnvironmentChanges environment = {};  // The preset's, with or without a build tree.
  std::optional<TestPreset> test_preset = {};

  // `changes`, and the preset's where those are silent.
  EnvironmentChanges WithEnvironment(EnvironmentChanges changes) const {
    changes.insert(environment.begin(), environment.end());
    return changes;
  }
  fs::path state_dir() const { return shadow_dir / kStateDirectoryName; }
  // Whether generated files and sources share a directory.
  bool BuildsInSource() const { return !build_dir.empty() && IsWithin(source_dir, build_dir); }
};

// What the command line says; any of it may be empty.
struct ProjectLocation {
  std::string directory;
  std::string preset;
  std::string shadow;
};

// The project whose build tree or source directory this is, with no shadow tree yet. An empty
// `directory` is the current one.
absl::StatusOr<Project> ReadProject(const std::string& directory);

// Changes nothing on disk.
absl::StatusOr<Project> FindProject(const ProjectLocation& location,
                                    PresetKind preferred = PresetKind::kConfigure);

// The top of the checkout that holds a source directory, or else that directory.
fs::path WorkTreeOf(const fs::path& source_dir);

// The -std= flag for what the user's compiler assumes of `language` ("C" or "CXX") when a project
// sets no standard. Empty if it is not known.
std::string DefaultStandardFlag(const Project& project, const std::string& language);

}  // namespace sensorium::driver
