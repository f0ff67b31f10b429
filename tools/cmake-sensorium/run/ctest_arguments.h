// What the driver has to know of the arguments that it passes on to ctest.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "query/base/process.h"

namespace sensorium::driver {

struct CtestArguments {
  Arguments passed_on;
  std::string configuration;  // From -C, which is not passed on.
  bool quiet = false;         // From -Q, likewise: the verdicts are read from ctest's output.
  bool sets_timeout = false;
  bool reruns_failed = false;
};

// Makes relative file names absolute, and refuses what would run other tests than the shadow
// tree's.
absl::StatusOr<CtestArguments> ParseCtestArguments(const Arguments& arguments);

}  // namespace sensorium::driver
