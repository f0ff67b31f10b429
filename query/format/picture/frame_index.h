// A run's frames and events without their values, read once and whole. A picture needs all of
// them, and each several times, which SQLite could not give quickly enough.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "query/model/recording.h"

namespace sensorium::picture {

// A position in one of a picture's arrays, as opposed to an id in the trace.
using Index = int32_t;
inline constexpr Index kNone = -1;

struct BareFrame {
  int64_t id = 0;
  int64_t code_id = 0;
  int64_t call_event_id = 0;
  int64_t last_event_id = 0;  // Of those that happened in it or beneath it.
  Index parent = kNone;
  Index call = kNone;  // Its CALL, unless that is missing.
  Index thread = 0;
  trace::ClosedBy closed_by = trace::ClosedBy::kOpen;
  bool has_statements = false;
};

struct BareEvent {
  int64_t id = 0;
  int64_t ns = 0;       // Since the first timed event. Meaningless unless `is_timed`.
  int64_t task_id = 0;  // 0 outside any.
  Index thread = 0;
  Index frame = kNone;  // The one that it happened in, or that it opened.
  trace::EventKind kind = trace::EventKind::kCall;
  bool is_timed = true;
};

class FrameIndex {
 public:
  explicit FrameIndex(query::Recording& recording);

  // In the order of their ids, so a parent comes before its children.
  const std::vector<BareFrame>& frames() const { return frames_; }
  const std::vector<BareEvent>& events() const { return events_; }

  // The id of each thread that has an event. The main thread is the first, even without one.
  const std::vector<int64_t>& threads() const { return threads_; }

  Index FindFrame(trace::OptionalInt id) const;
  Index FindThread(int64_t id) const;

  // The last event with at most this id.
  Index EventUpTo(int64_t id) const;

 private:
  Index AddThread(int64_t id);
  void ReadFrames(trace::Reader& reader);
  void ReadEvents(trace::Reader& reader);
  void FindLastEvents(trace::Reader& reader);
  void StartClockAtFirstEvent();

  std::vector<BareFrame> frames_;
  std::vector<BareEvent> events_;
  std::vector<int64_t> threads_;
  std::map<int64_t, Index> thread_indexes_;
};

// `main`, `main/Suite.Case#1`; or the number of a thread that has no name.
std::string ThreadName(query::Recording& recording, int64_t thread_id);

}  // namespace sensorium::picture
