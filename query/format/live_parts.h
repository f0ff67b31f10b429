// What the answers of `tail` and `anatomy` have in common.

#pragma once

#include <string>
#include <vector>

#include "query/format/json_parts.h"
#include "query/model/live/process_state.h"

namespace sensorium::query {

// `running`, `exit 3 (waited)`, `replaced by exec`
std::string ProcessStateText(const ProcessState& process_state);

// The program's own name, and its arguments.
std::string ShortCommand(const ProcessState& process_state);

inline constexpr char kNothingStarted[] = " is running, and has started no recorded program yet";

inline constexpr char kLive[] =
    "It was read from the program itself, so it has no path and no ids yet";

// What lies in a temporary trace is given without its ids.
template <typename T>
struct Seen {
  T what;
  bool is_live = false;
};

template <typename T>
std::vector<Seen<T>> SeenEach(const std::vector<T>& items, bool is_live) {
  std::vector<Seen<T>> seen;
  for (const T& item : items) seen.push_back({item, is_live});
  return seen;
}

inline void AddProcessState(const ProcessState& process_state, JsonObject& out) {
  out.Field("pid", process_state.process.pid);
  out.Field("state", JsonChoice(process_state.state));
  out.Field("process", process_state.process);
  out.Field("own_exit_status", process_state.process.own_ending().code,
            "By its own account, if nobody waited");
  out.Field("own_exit_signal", process_state.process.own_ending().signal);
}

}  // namespace sensorium::query
