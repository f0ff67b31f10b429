// The stops at a line or a function, and those of them at which a condition holds.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "query/model/replay/stepper.h"

namespace sensorium::query {

struct BreakpointSites {
  std::vector<Stop> stops;     // In order.
  std::set<int64_t> code_ids;  // Of the functions that it lies in.
  int64_t line = 0;            // A later one than was asked for, if that has no statement.
  bool is_recorded = false;    // If so and there are no stops, it never ran.
};

// `file` is as the trace has it.
BreakpointSites SitesOfLine(Recording& recording, const Statements& statements, Stepper& stepper,
                            const std::string& file, int64_t line);
// `spec` is as for `watch --at`.
BreakpointSites SitesOfFunction(Recording& recording, Stepper& stepper, const std::string& spec);

// The nearest of `stops` that `holds` accepts, beyond `from` and no further than `limit`.
std::optional<Stop> FindHit(const std::vector<Stop>& stops, const Stop& from, const Stop& limit,
                            absl::FunctionRef<bool(const Stop&)> holds);

}  // namespace sensorium::query
