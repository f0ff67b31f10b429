// The flags that put probes into an object and the runtime into a program.
#pragma once

#include <string>
#include <vector>

#include "query/base/process.h"
#include "tools/cmake-sensorium/shadow/compiler_command.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

// What the plugin traces.
struct ProbeSettings {
  std::string root;
  std::vector<std::string> build_dirs;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> text_views;
  std::vector<std::string> focus = {};
};

// Both kinds go before the project's own flags, so that its -g wins and the runtime precedes libc.
Arguments ProbeCompileFlags(const Installation& installation, const ProbeSettings& settings);
Arguments ProbeLinkFlags(const Installation& installation, const CompilerCommand& link);

}  // namespace sensorium::driver
