#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/model/asked_runs.h"
#include "query/model/recording.h"
#include "query/model/scope.h"

namespace sensorium::query {

// The text of an answer. Lines are the only way in and each is escaped whole, so no recorded text
// can start a line or reach the terminal, whichever field it came through.
class AnswerText {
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
void WriteRunHeader(const RunHeader& run, AnswerText& page, bool with_path = false);

// As for a run; for an invocation, its id and the members that are not whole. Then any refusal.
void WriteAskedRunsHeader(const AskedRuns& asked, AnswerText& page);

// What the scope lacks, and the command that records it.
void WriteShortfall(const Shortfall& shortfall, AnswerText& page);

// How to get the LINE rows that a trace lacks.
std::string FocusAdvice(const std::optional<std::string>& command);

// `0`, `signal 11`, `unwitnessed` or `?`.
std::string ExitText(const Process& process);

// The same, and how that is known: `0 (waited)`.
std::string ExitAndBasis(const Process& process);

void WriteLosses(const trace::RunMeta& meta, AnswerText& page);

// `?` for what was not recorded.
template <typename T>
std::string OrUnknown(const std::optional<T>& value) {
  return value ? absl::StrCat(*value) : "?";
}

// `cart.cpp:Cart::total`
std::string SiteText(const trace::Code& code);

}  // namespace sensorium::query
