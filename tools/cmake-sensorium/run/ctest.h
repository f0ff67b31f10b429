// Runs ctest on the shadow tree, from a directory of our own whose test file wraps the project's.
#ifndef TOOLS_CMAKE_SENSORIUM_RUN_CTEST_H_
#define TOOLS_CMAKE_SENSORIUM_RUN_CTEST_H_

#include <string>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/run/invocation.h"
#include "tools/cmake-sensorium/shadow/shadow_tree.h"
#include "tools/cmake-sensorium/support/installation.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::driver {

struct CtestArguments {
  Arguments passed_on;
  std::string configuration;  // From -C, which is not passed on.
  bool quiet = false;         // From -Q, likewise: the verdicts are read from ctest's output.
};

// Makes relative file names absolute, and refuses what would run other tests than the shadow
// tree's.
absl::StatusOr<CtestArguments> ParseCtestArguments(const Arguments& arguments);

// `invocation` is null if nothing is to be recorded.
absl::StatusOr<ExitStatus> RunCtest(const ShadowTree& tree, const Installation& installation,
                                    const CtestArguments& arguments, double timeout_scale,
                                    Invocation* invocation);

}  // namespace sensorium::driver

#endif  // TOOLS_CMAKE_SENSORIUM_RUN_CTEST_H_
