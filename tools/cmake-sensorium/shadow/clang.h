// Finds the Clang that the plugin and the pass were built for. No other version can load them.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

struct Clang {
  fs::path path;
  std::string version;  // Such as "19.1.7".
  // Each is empty if there is none.
  fs::path symbolizer;
  fs::path scanner;  // Of C++ modules.

  std::string major_version() const { return version.substr(0, version.find('.')); }
};

// What an installation's probes were built for.
struct WantedClang {
  std::string major;
  fs::path directory;
};
WantedClang ReadWantedClang(const Installation& installation);

// $SENSORIUM_CLANG if it is set; otherwise the Clang of the LLVM we were built with, or one on
// PATH. If `state_dir` exists, it remembers the version.
absl::StatusOr<Clang> FindClang(const Installation& installation, const fs::path& state_dir = {});

// The flags that lend Clang the OpenMP library of another LLVM beside it, if it has none itself.
// Debian lets only one be installed. A function that an older one lacks fails the link.
std::vector<std::string> BorrowedOpenMpFlags(const fs::path& clang, bool links);

}  // namespace sensorium::driver
