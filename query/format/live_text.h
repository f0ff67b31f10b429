// What the text of `tail` and `anatomy` has in common.

#ifndef QUERY_FORMAT_LIVE_TEXT_H_
#define QUERY_FORMAT_LIVE_TEXT_H_

#include <string>

#include "query/model/live/process_state.h"

namespace sensorium::query {

// `running`, `exit 3 (waited)`, `replaced by exec`
std::string ProcessStateText(const ProcessState& process_state);

// The program's own name, and its arguments.
std::string ShortCommand(const ProcessState& process_state);

inline constexpr char kNothingStarted[] = " is running, and has started no recorded program yet";

}  // namespace sensorium::query

#endif  // QUERY_FORMAT_LIVE_TEXT_H_
