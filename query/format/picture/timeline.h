// What ran when on each thread. Every time in it was read from a clock: where the trace has none,
// a stretch has no start, or ends at the last moment at which it is known to have been running.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "query/format/picture/frame_index.h"

namespace sensorium::picture {

// A stretch of one frame on one thread. A coroutine has one for each time that it was resumed.
// Those of a thread nest.
struct Slice {
  enum class End : uint8_t {
    kTimed,    // By a return or a suspension.
    kUntimed,  // At some moment after `end_ns`, as when it was unwound.
    kNever,
  };

  Index frame = kNone;
  Index depth = 0;
  Index first_event = 0;  // If that is timed, the slice is.
  Index last_event = 0;
  int64_t end_ns = 0;
  End end = End::kNever;
};

// From the first event of a task's own thread to the last.
struct TaskSpan {
  int64_t first_event_id = 0;
  int64_t last_event_id = 0;
  std::optional<int64_t> start_ns = {};  // Of those that are timed.
  int64_t end_ns = 0;
};

struct Timeline {
  static Timeline Of(const FrameIndex& frame_index);

  std::vector<Slice> slices;          // In the order of their first events.
  std::map<int64_t, TaskSpan> tasks;  // By id. One with no stored event is not here.
  int64_t end_ns = 0;
};

// A failure has no time of its own. This is that of the last timed event before it.
std::optional<int64_t> TimeBefore(const FrameIndex& frame_index, const trace::Failure& failure);

}  // namespace sensorium::picture
