// How commands share a shadow tree.
//
// One at a time configures and builds, and one at a time runs ctest. A build may go on beside
// another command's tests until it would replace something that they run. A program started by
// `run` holds nothing: it has its own copy of itself in memory.
#pragma once

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

// Each lock lasts as long as its descriptor. This one creates the tree if need be.
absl::StatusOr<UniqueFd> LockForBuilding(const Project& project);
// Only while holding the lock for building, so that no build is half done when the tests start.
absl::StatusOr<UniqueFd> LockForTesting(const Project& project);

// The directory that is locked while tests run.
fs::path TestingLock(const Project& project);

}  // namespace sensorium::driver
