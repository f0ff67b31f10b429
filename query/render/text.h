// Each answer as the text that the command line prints.

#ifndef QUERY_RENDER_TEXT_H_
#define QUERY_RENDER_TEXT_H_

#include <string>

namespace sensorium::query {
struct DoctorAnswer;
struct ExceptionsAnswer;
struct FailuresAnswer;
struct FrameAnswer;
struct GrepAnswer;
struct InfoAnswer;
struct RunsAnswer;
struct TreeAnswer;
}  // namespace sensorium::query

namespace sensorium::render {

std::string ToText(const query::DoctorAnswer& answer);
std::string ToText(const query::ExceptionsAnswer& answer);
std::string ToText(const query::FailuresAnswer& answer);
std::string ToText(const query::FrameAnswer& answer);
std::string ToText(const query::GrepAnswer& answer);
std::string ToText(const query::InfoAnswer& answer);
std::string ToText(const query::RunsAnswer& answer);
std::string ToText(const query::TreeAnswer& answer);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_TEXT_H_
