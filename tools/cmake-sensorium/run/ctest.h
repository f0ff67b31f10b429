// Runs ctest in the shadow tree, with the launcher in front of each test (ctest_preload.cc).
#pragma once

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "tools/cmake-sensorium/run/ctest_arguments.h"
#include "tools/cmake-sensorium/run/invocation.h"
#include "tools/cmake-sensorium/shadow/shadow_tree.h"
#include "tools/cmake-sensorium/support/installation.h"

namespace sensorium::driver {

struct CtestRun {
  CtestArguments arguments;
  double timeout_scale = 1;
  std::string case_name;             // From --case.
  Invocation* invocation = nullptr;  // Null if nothing is to be recorded.
};

// The caller has the tree's turn to run tests.
absl::StatusOr<WaitStatus> RunCtest(const ShadowTree& tree, const Installation& installation,
                                    const CtestRun& run);

}  // namespace sensorium::driver
