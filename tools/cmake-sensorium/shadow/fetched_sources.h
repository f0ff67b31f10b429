// The sources that FetchContent downloaded for the user's tree, which the shadow tree only reads.
#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

// Each dependency's directory, by the cache variable that points FetchContent at it.
std::map<std::string, fs::path> FetchedSources(const Project& project);

// Projects spell out such paths as ${CMAKE_BINARY_DIR}/_deps/x-src, so links make those hold too.
absl::Status LinkFetchedSources(const Project& project);

}  // namespace sensorium::driver
