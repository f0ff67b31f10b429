// Undoes what configuring or building the shadow tree writes into the source directory.
//
// The user may be editing at the same time, so a changed file is put back only where the change is
// certainly the build's: the contents are the same, the project declares the file as generated, or
// it is compiled code. Any other change is reported and left.
#ifndef TOOLS_CMAKE_SENSORIUM_SHADOW_SOURCE_GUARD_H_
#define TOOLS_CMAKE_SENSORIUM_SHADOW_SOURCE_GUARD_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/support/files.h"

namespace sensorium::driver {

struct SourceChanges {
  std::vector<fs::path> restored;  // Their contents had changed.
  std::vector<fs::path> left;      // New, or changed by someone unknown.
};

class SourceGuard {
 public:
  // Notes the state of every file outside hidden directories, build trees and the store, and keeps
  // copies of the newest ones, among which are those that the user's own build generated.
  SourceGuard(fs::path source_dir, fs::path store);

  SourceChanges Restore(const std::set<fs::path>& generated) const;

 private:
  struct FileState {
    fs::file_time_type modified;
    uintmax_t size = 0;
    std::optional<std::string> contents = {};
  };

  std::map<fs::path, FileState> Scan() const;

  fs::path source_dir_;
  fs::path store_;
  std::map<fs::path, FileState> before_;
};

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_SHADOW_SOURCE_GUARD_H_
