// Finds what the user's tree found and the shadow tree did not, mostly because it came with GCC.
// A project that makes do without such a thing would be another program than the user's.
#pragma once

#include <set>
#include <string>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/shadow/clang.h"
#include "tools/cmake-sensorium/shadow/cmake_cache.h"

namespace sensorium::driver {

struct ShadowFindings {
  CMakeCache cache;
  std::set<std::string> missing_packages;
  CMakeCache definitions;  // What -D settled is not lost.
};

absl::Status CheckNoFeatureLost(const CMakeCache& users, const ShadowFindings& shadow,
                                const Clang& clang);

std::string OpenMpRemedy(const Clang& clang);

}  // namespace sensorium::driver
