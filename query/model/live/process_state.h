// How a process and its threads stood when their trace was made.

#ifndef QUERY_MODEL_LIVE_PROCESS_STATE_H_
#define QUERY_MODEL_LIVE_PROCESS_STATE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/base/enum_names.h"
#include "query/model/process.h"
#include "query/model/recording.h"

namespace sensorium::query {

struct ProcessState {
  enum class State : uint8_t { kRunning, kEnded, kReplaced, kCutShort };

  static ProcessState From(const trace::Meta& meta);

  State state = State::kEnded;
  Process process;
  trace::OptionalInt pid;
  // As the process itself saw its end, if nobody waited for it.
  trace::OptionalInt own_exit_status;
  trace::OptionalInt own_exit_signal;
};
SENSORIUM_ENUM_NAMES(ProcessState::State, {kRunning, "running"}, {kEnded, "ended"},
                     {kReplaced, "replaced"}, {kCutShort, "cut_short"});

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

#endif  // QUERY_MODEL_LIVE_PROCESS_STATE_H_
