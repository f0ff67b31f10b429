// Makes the one trace that `explain` leaves: an unchanged run, with statements.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/commands/doctor/ranking.h"
#include "query/commands/refocus/refocus.h"

namespace sensorium::query {

struct FocusedRerun {
  std::optional<std::string> run;  // Absent if it did not fail; no trace is then left.
  CompareVerdict verdict = CompareVerdict::kRefused;
  int64_t tries = 0;
};

// Tries again while it passes, for as long as `patience` after the first try. `failing_case` is
// what must fail in it, or else anything.
absl::StatusOr<FocusedRerun> RerunUntilItFails(const trace::Store& store, RefocusRequest request,
                                               const std::optional<std::string>& failing_case,
                                               std::chrono::milliseconds patience);

// The functions that the value may have gone through, and the first few suspects.
std::vector<std::string> FocusOfRerun(Recording& original, const FailedTest& test,
                                      const std::vector<RankedFunction>& ranked);

}  // namespace sensorium::query
