// The last events of a run, with the gaps among them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/commands/tail/time_bound.h"
#include "query/model/recording.h"

namespace sensorium::query {

// All bounds are inclusive.
struct EventWindow {
  int64_t first_id = 0;
  int64_t last_id = INT64_MAX;
  trace::OptionalInt since_ns;
  trace::OptionalInt until_ns;
  std::optional<std::string> kind;
};

// An event, or else a gap.
struct TailRow {
  std::optional<trace::Event> event;
  std::string qualname;
  trace::OptionalInt elapsed_ns;  // From the start, if it was timed.
  int64_t gap_calls = 0;
  int64_t thread_id = 0;
  std::string thread;
};

struct NewestEvents {
  std::vector<TailRow> rows;  // Oldest first.
  int64_t events = 0;
  int64_t oldest_event_id = INT64_MAX;
  int64_t untimed = 0;
  int64_t calls_in_gaps = 0;   // Also of gaps for whose rows there was no room.
  bool has_earlier = false;    // Within the window.
  bool is_shared_out = false;  // Among threads whose order is not known.
};

// An untimed row, or a gap, counts as within the window unless its thread's timed rows rule that
// out. Which of two threads that end in untimed rows ran last is not known, so they share the
// `most`.
NewestEvents FindNewestEvents(Recording& recording, const RunClock& clock,
                              const EventWindow& window, int64_t most);

}  // namespace sensorium::query
