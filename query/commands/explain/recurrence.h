// Finds out how a failure comes back when nothing is changed: always, sometimes, or only after
// another case.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/experiment/baseline.h"

namespace sensorium::query {

// The first condition that goes one way in the runs that fail and the other in those that pass.
struct Parting {
  experiment::Visit visit;
  bool is_true_when_failing = false;
};

struct Recurrence {
  int64_t runs = 0;
  bool has_recurred = false;
  bool is_flaky = false;
  bool needs_other_cases = false;
  std::optional<experiment::Baseline> baseline;  // If it fails the same way every time.
  std::optional<Parting> parting;
  std::vector<std::string> findings;
};

absl::StatusOr<Recurrence> FindRecurrence(const experiment::Runner& runner);

}  // namespace sensorium::query
