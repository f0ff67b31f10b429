// What produced the value that a name has at an event.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/model/origin/value_step.h"
#include "query/model/state/place.h"

namespace sensorium::query {

struct DerivedStep : ValueStep {
  int64_t level = 0;
  int64_t unexplored = 0;  // What it came from, beyond the limit.
};

struct Derivation {
  std::vector<DerivedStep> steps;  // Each is followed by those that it came from.
  // Set if the variable has no such part: kNoSuchField, kNullPointer or kOutOfRange.
  std::optional<Absence> absence;
  std::vector<std::string> names;  // Of the frame, if the name is not one of them.
};

// `frame` is that of the event. `name` spells a place, or is `result`; it is
// empty for the outcome of a condition.
Derivation Derive(Recording& recording, const Statements& statements, const trace::Frame& frame,
                  const trace::Event& event, const std::string& name, int64_t most_steps);

}  // namespace sensorium::query
