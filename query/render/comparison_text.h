// The answers of `diff` and `refocus`, as text.

#ifndef QUERY_RENDER_COMPARISON_TEXT_H_
#define QUERY_RENDER_COMPARISON_TEXT_H_

#include <string>

namespace sensorium::lang {
class Language;
}  // namespace sensorium::lang

namespace sensorium::query {
struct DiffAnswer;
struct Licence;
struct RefocusAnswer;
struct RerunPlan;
struct RunComparison;
}  // namespace sensorium::query

namespace sensorium::render {

class Page;

std::string ToText(const query::DiffAnswer& answer);
std::string ToText(const query::RefocusAnswer& answer);

// What `refocus` is about to run, with the check of the sources.
std::string Announcement(const query::RerunPlan& plan, const query::Licence& sources);

// From the verdict on, which follows `label`.
void WriteComparison(const char* label, const query::RunComparison& comparison,
                     const lang::Language& language, Page& page);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_COMPARISON_TEXT_H_
