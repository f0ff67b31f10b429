// The files that ctest keeps or reads in a build tree, and how the user's count in the shadow tree.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

// Has ctest read the user's CTestCustom files, unless configuring made the shadow tree its own.
absl::Status ForwardCustomFiles(const Project& project);

// In seconds, for a test that has no timeout of its own. 0 if the tree sets none.
double DefaultTimeout(const fs::path& tree);

// The names of the tests that failed in the last run that had a failure.
std::set<std::string> LastFailedTests(const fs::path& tree);

// Makes --rerun-failed take the user's last failures, if they are later than the shadow tree's.
// `list_tests` gives what `ctest -N` prints there: the two trees may number their tests
// differently.
absl::Status AdoptLastFailures(const Project& project,
                               const std::function<std::string()>& list_tests);

}  // namespace sensorium::driver
