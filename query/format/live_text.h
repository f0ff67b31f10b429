// What the text of `tail` and `anatomy` has in common.

#pragma once

#include <string>

#include "query/model/live/process_state.h"

namespace sensorium::query {

// `running`, `exit 3 (waited)`, `replaced by exec`
std::string ProcessStateText(const ProcessState& process_state);

// The program's own name, and its arguments.
std::string ShortCommand(const ProcessState& process_state);

inline constexpr char kNothingStarted[] = " is running, and has started no recorded program yet";

}  // namespace sensorium::query
