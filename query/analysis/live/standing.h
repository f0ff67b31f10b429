// How a process and its threads stood when their trace was made.

#ifndef QUERY_ANALYSIS_LIVE_STANDING_H_
#define QUERY_ANALYSIS_LIVE_STANDING_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/analysis/process.h"
#include "query/analysis/recording.h"

namespace sensorium::query {

struct Standing {
  enum class State : uint8_t { kRunning, kEnded, kReplaced, kCutShort };

  static Standing From(const trace::Meta& meta);

  State state = State::kEnded;
  Process process;
  trace::OptionalInt pid;
  // As the process itself saw its end, if nobody waited for it.
  trace::OptionalInt own_exit_status;
  trace::OptionalInt own_exit_signal;
};

struct ThreadState {
  trace::OptionalInt system_id;
  std::optional<std::string> state;  // `ended`, or what the system said of a running one.
  trace::OptionalInt cpu_ns;
  trace::OptionalInt innermost_frame_id;  // Of those that stay open.
  trace::OptionalInt last_event_id;
};

// By thread. Empty for a trace from a recorder or a release that did not write them.
std::map<int64_t, ThreadState> ReadThreadStates(Recording& recording);

// Where each thread with open frames stands at the end of the trace, as failures of kind kSnapshot.
std::map<int64_t, trace::Failure> PlacesOfThreads(Recording& recording);

}  // namespace sensorium::query

#endif  // QUERY_ANALYSIS_LIVE_STANDING_H_
