#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::picture {

struct ListedFailure {
  trace::Failure failure;  // Its path is relative to the source directory.
  std::string headline;
  // The test that it failed. None for an assertion that was meant to fail, or an ending that
  // nobody minded.
  std::optional<std::string> test = {};
  bool is_chief = false;  // Of that test's failures.
};

// All that a picture marks, in the order of events.
std::vector<ListedFailure> ListFailures(query::Recording& recording);

// The lines of an assertion's text; none for another kind of failure.
std::vector<std::string> AssertionLines(const trace::Failure& failure);

}  // namespace sensorium::picture
