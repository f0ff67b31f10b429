// Goes back from some origins to all that they came from, and picks those worth a step of an
// answer.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "query/model/origin/origins.h"

namespace sensorium::query {

struct SliceStep {
  OriginId id = 0;
  trace::Origin origin;
  std::optional<size_t> parent;  // The step that it went into.
  trace::Origin::Input::Role role = {};
  int64_t distance = 0;
  bool is_by_value = false;
  bool lacks_inputs = false;  // It had more than were recorded.
  int64_t copies = 0;         // Folded between it and its parent,
  int64_t repeats = 0;        // as are these runs of lines that other steps show.
  int64_t runs = 1;           // Of its line, in the whole slice.
};

struct SliceRules {
  int runs_of_a_line = 1;  // That are steps; the rest are folded.
  bool folds_copies = false;
  bool stops_at_first = false;  // Of the steps that the value itself came from.
  // The event at which a statement began that the answer shows already.
  int64_t shown_statement = 0;
};

// Nearest first, and so each after its parent.
std::vector<SliceStep> Slice(Origins& origins, const std::vector<FoundOrigin>& starts,
                             const SliceRules& rules);

}  // namespace sensorium::query
