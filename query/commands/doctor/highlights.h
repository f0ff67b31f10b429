// Facts from the exact call counts that set one test case apart. None of them is a cause.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::query {

struct CallCount {
  std::string qualname;
  int64_t calls = 0;
  int64_t most_elsewhere = 0;  // In any case that it is compared with.
};

// Each list starts with its largest count or ratio.
struct Highlights {
  static constexpr int64_t kOutlyingFactor = 10;

  int64_t cases_compared = 0;
  bool compared_cases_passed = true;  // Otherwise their verdicts are unknown.
  std::vector<CallCount> only_here;
  std::vector<CallCount> outlying;
  std::vector<CallCount> busiest;  // If there is nothing to compare with, and they are many.
};

// `task` is null for a process without cases.
Highlights FindHighlights(Recording& recording, const trace::Task* task);

}  // namespace sensorium::query
