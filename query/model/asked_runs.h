// Puts one question to a run, or to every run of an invocation.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "query/model/recording.h"

namespace sensorium::query {

// What such an answer is about.
struct AskedRuns {
  // What names it in a suggested command.
  const std::string& reference() const { return invocation ? *invocation : runs.front().reference; }

  std::optional<std::string> invocation;
  std::vector<std::string> command;  // That started the invocation.
  std::vector<RunHeader> runs;
  std::optional<std::string> refusal;  // Why nothing was checked.
};

// Why a run cannot be asked, if it cannot. The survey has it as its last run.
using Gate = std::function<std::optional<std::string>(Recording&, const AskedRuns&)>;

// Stops at the first run that is damaged or refused, or whose visit fails.
absl::StatusOr<AskedRuns> VisitRuns(const trace::ResolvedRuns& resolved,
                                    const std::function<absl::Status(Recording&)>& visit,
                                    const Gate& gate = nullptr);

}  // namespace sensorium::query
