// The answers about values as text, and the lines that they share with `frame`.

#ifndef QUERY_RENDER_STATE_TEXT_H_
#define QUERY_RENDER_STATE_TEXT_H_

#include <optional>
#include <string>

namespace sensorium::trace {
struct Event;
}  // namespace sensorium::trace

namespace sensorium::query {
struct FlowAnswer;
struct LineGaps;
struct RunHeader;
struct WatchAnswer;
struct WhyAnswer;
}  // namespace sensorium::query

namespace sensorium::render {

class Page;

std::string ToText(const query::FlowAnswer& answer);
std::string ToText(const query::WatchAnswer& answer);
std::string ToText(const query::WhyAnswer& answer);

// As `grep` prints it.
std::string EventRow(const query::RunHeader& run, const trace::Event& event,
                     const std::string& qualname, const std::optional<std::string>& other_thread,
                     const std::string& sought = "");

void WriteLineGaps(const query::LineGaps& gaps, Page& page);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_STATE_TEXT_H_
