// What a failing case allocated and did not free, if its failure speaks of a leak.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/model/failed_tests.h"
#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

struct AllocatingCall {
  int64_t frame_id = 0;
  std::string function;
  std::string file;
  trace::OptionalInt line;
};

// The blocks that were allocated by one chain of calls.
struct Leak {
  int64_t blocks = 0;
  int64_t bytes = 0;                  // As malloc was asked for them.
  int64_t after_event_id = 0;         // Of the first, as is the stack.
  std::vector<AllocatingCall> stack;  // Innermost first.
  std::optional<std::string> task;    // Unless it is the failing one.
  bool is_named = false;              // By its address, its size or its line, in the complaint.
  bool may_be_freed_unseen = false;
  bool is_freed_after_failure = false;
  std::optional<std::string> given_to;  // A call that should have freed it, by its name.
};

struct Leaks {
  std::vector<Leak> found;   // The largest first.
  int64_t other_blocks = 0;  // Not freed either, but with more to say that they are no leak.
  bool heap_was_seen = true;
  std::optional<Shortfall> shortfall;
};

// Nothing unless the failure, or what was printed with it, speaks of a leak.
std::optional<Leaks> FindLeaks(Recording& recording, const FailedTest& test);

}  // namespace sensorium::query
