// What a configured tree builds, read from CMake's file API.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/files.h"
#include "tools/cmake-sensorium/shadow/compiler_command.h"

namespace sensorium::driver {

struct Target {
  std::string name;
  bool is_executable = false;
  fs::path linked_file;  // Empty unless it is an executable or a library.
};

struct CodeModel {
  std::vector<std::string> configurations;
  std::vector<Target> targets;
  std::set<std::pair<Language, std::string>> flags;  // Pieces of compile and link command lines.
  std::set<fs::path> generated_files;                // By custom commands.
  std::set<fs::path> output_directories;             // Of those and of targets.
  std::vector<fs::path> inputs;                      // What configuring read.
};

// Asks CMake to describe the tree each time it configures it.
absl::Status RequestCodeModel(const fs::path& tree);

// `configuration` chooses among several; it does not matter to a single-configuration tree.
absl::StatusOr<CodeModel> ReadCodeModel(const fs::path& tree, const std::string& configuration);

}  // namespace sensorium::driver
