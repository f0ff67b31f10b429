// The answers of `tail` and `anatomy` as text.

#ifndef QUERY_RENDER_LIVE_TEXT_H_
#define QUERY_RENDER_LIVE_TEXT_H_

#include <string>

namespace sensorium::query {
struct AnatomyAnswer;
struct Standing;
struct TailAnswer;
}  // namespace sensorium::query

namespace sensorium::render {

std::string ToText(const query::AnatomyAnswer& answer);
std::string ToText(const query::TailAnswer& answer);

// `running`, `exit 3 (waited)`, `replaced by exec`
std::string StandingText(const query::Standing& standing);

// The program's own name, and its arguments.
std::string ShortCommand(const query::Standing& standing);

inline constexpr char kNothingStarted[] = " is running, and has started no recorded program yet";

}  // namespace sensorium::render

#endif  // QUERY_RENDER_LIVE_TEXT_H_
