#ifndef QUERY_RENDER_PAGE_H_
#define QUERY_RENDER_PAGE_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/analysis/process.h"
#include "query/analysis/recording.h"
#include "query/analysis/scope.h"
#include "query/analysis/survey.h"
#include "query/text/escape.h"

namespace sensorium::render {

// The text of an answer. Lines are the only way in and each is escaped whole, so no recorded text
// can start a line or reach the terminal, whichever field it came through.
class Page {
 public:
  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    absl::StrAppend(&text_, text::Printable(absl::StrCat(pieces...)), "\n");
  }

  std::string Text() && { return std::move(text_); }

 private:
  std::string text_;
};

inline constexpr char kAssumedParentage[] =
    "parentage: ASSUMED (format 1 took the newest frame on the thread for the caller)";

// `run <id>` and its banners.
void WriteRunHeader(const query::RunHeader& run, Page& page, bool with_path = false);

// As for a run; for an invocation, its id and the members that are not whole. Then any refusal.
void WriteSurveyHeader(const query::Survey& survey, Page& page);

// What the scope lacks, and the command that records it.
void WriteShortfall(const query::Shortfall& shortfall, Page& page);

// How to get the LINE rows that a trace lacks.
std::string FocusAdvice(const std::optional<std::string>& command);

// `0`, `signal 11`, `unwitnessed` or `?`.
std::string ExitText(const query::Process& process);

// The same, and how that is known: `0 (waited)`.
std::string ExitAndBasis(const query::Process& process);

// `cart.cpp:Cart::total`
std::string SiteText(const trace::Code& code);

}  // namespace sensorium::render

#endif  // QUERY_RENDER_PAGE_H_
