// Has the recorder make a run again, and finds the trace that is the original's counterpart.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/process.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct RerunPlan {
  bool Rebuilds() const { return source_dir.has_value(); }  // `exec` builds nothing.

  std::vector<std::string> command;  // As it may be shown: without what the original withholds.
  std::string directory;
  std::optional<std::string> source_dir;
  std::vector<std::string> focus;
  std::optional<std::string> window;
  std::optional<std::string> only_case;
};

// An error is a refusal, and says what to do instead. `wanted` holds only what the user added.
absl::StatusOr<RerunPlan> PlanRerun(Recording& original, const lang::Rerun& wanted);

// The driver as it is to be started, with any words that the original withholds.
absl::StatusOr<sensorium::Command> DriverFor(const trace::Store& store, Recording& original,
                                             const RerunPlan& plan);
// For a driver that stopped before it ran anything.
absl::Status RefusalOfDriver(Recording& original, const std::string& output);

struct RerunTraces {
  std::vector<trace::ResolvedRun> counterparts;  // Those in the original's place; one, at best.
  std::vector<std::string> others;
};

// An error is a refusal too: the recorder stopped before it ran anything.
absl::StatusOr<RerunTraces> Rerun(const trace::Store& store, Recording& original,
                                  const RerunPlan& plan);

}  // namespace sensorium::query
