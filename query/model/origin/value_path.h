// The way from what a failure used back to where that was made.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "query/model/failed_tests.h"
#include "query/model/origin/value_step.h"

namespace sensorium::query {

struct PathStep : ValueStep {
  std::string function = {};  // That has the line.
  int64_t rank = 0;           // From 0, for the step that tells most.
  int64_t runs = 1;           // How often its line had a part in the value.
  bool is_test_code = false;
};

struct ValuePath {
  std::vector<PathStep> steps;          // Latest first.
  int64_t further_steps = 0;            // Lines that had a part in it, and are not shown.
  std::vector<std::string> more_focus;  // Specs, if it ends in functions that are not focused.
  std::optional<std::string> task;      // For a command that goes on.
};

// What other evidence says of where the fault lies.
struct PathHints {
  std::vector<std::set<int64_t>> suspects = {};  // The code ids of each, the best first.
  // The line of a condition in the first of them, with which the test passes if it goes the other
  // way; and the row of that evaluation, if it is known.
  trace::OptionalInt decisive_line = {};
  trace::OptionalInt decisive_event = {};
  trace::OptionalInt leak_event = {};  // The last before a block that was not freed was allocated.
};

// Empty for a trace without statements.
ValuePath FindValuePath(Recording& focused, const FailedTest& test, const PathHints& hints);

// The `--focus` specs with which one rerun of the test has its whole path.
std::vector<std::string> FocusForValuePath(Recording& original, const FailedTest& test);

// Specs that select these functions, and fit into one command.
std::vector<std::string> FocusSpecsFor(Recording& recording, const std::set<int64_t>& code_ids);

}  // namespace sensorium::query
