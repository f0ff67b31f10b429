// The calls that bear on a failure, ranked for a reader who has room for only a few: the test's
// own, and those of the suspects. Where there are no suspects, the last calls stand in for them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "query/commands/doctor/clues.h"
#include "query/model/activation.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct Window {
  int64_t first_event_id = 0;
  int64_t last_event_id = 0;
  int64_t thread_id = 0;
  trace::OptionalInt task_id = {};
  trace::OptionalInt test_frame_id = {};
  std::set<int64_t> shown_elsewhere = {};  // Frame ids.
};

struct EarlierCall {
  Activation activation;
  int rank = 0;  // From 0; among the calls of its list that do, or do not, hold a clue.
  bool holds_clue = false;
  bool made_clue = false;  // It gave the value out, and had not been given it.
  int64_t calls = 0;       // Of its function, in the whole test case or process.
  std::optional<std::string> other_thread = {};
};

// Each list is in call order.
struct LeadUp {
  std::optional<std::string> test_frame;
  std::vector<EarlierCall> direct;
  std::vector<EarlierCall> deeper;
  std::vector<EarlierCall> running;  // On other threads.
  int64_t calls_past_most = 0;       // A larger `most` would list them.
  int64_t calls_not_listed = 0;      // The other stored ones.
  int64_t calls_not_stored = 0;
};

using SuspectRanks = std::map<int64_t, int>;  // By code id.

// Lists about `most` calls of each kind. It reads a bounded number of frames, and one more for each
// function.
LeadUp TraceLeadUp(Recording& recording, const Window& window, const Clues& clues,
                   const SuspectRanks& suspects, size_t most);

}  // namespace sensorium::query
