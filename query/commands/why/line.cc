// `why --line`.
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "query/commands/why/why.h"
#include "query/format/source/source_lines.h"
#include "query/model/language/dialect.h"

namespace sensorium::query {

absl::StatusOr<WhyAnswer> WhyLine(const trace::Store& store, Recording& recording,
                                  const WhyRequest& request, const std::string& place) {
  const size_t colon = place.rfind(':');
  int64_t line = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(place.substr(colon + 1), &line) || line < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--line '", place, "' is malformed; write FILE:LINE, such as cart.cpp:14"));
  }
  WhyAnswer answer;
  answer.run = recording.header();
  answer.request = request;
  if (!lang::DialectOf(recording.language()).HasPlaces()) {
    answer.refusal =
        "`why --line` needs the ways that conditions went, and only cmake-sensorium records those";
    answer.status = ExitStatus::kUndecided;
    return answer;
  }
  SENSORIUM_ASSIGN(const Scope scope, Scope::Select(recording, request.task, std::nullopt));
  answer.run = scope.Header();
  const Statements statements(recording);
  SENSORIUM_ASSIGN(LineReasons reasons,
                   FindLineReasons(recording, statements, scope, place.substr(0, colon), line));
  if (reasons.lacks_outline ||
      (reasons.code_ids.empty() && reasons.verdict == LineReasons::Verdict::kUnknown))
    answer.status = ExitStatus::kUndecided;
  if (reasons.verdict != LineReasons::Verdict::kNotCalled)
    answer.focus = RemedyByFocus(recording, statements, reasons.code_ids, request.task);
  std::vector<picture::WantedLine> wanted;
  wanted.reserve(reasons.conditions.size());
  for (const LineCondition& condition : reasons.conditions)
    wanted.push_back({reasons.file, condition.line, *reasons.code_ids.begin()});
  const auto sources = picture::ReadSourceLines(store, recording, wanted);
  for (size_t index = 0; index < sources.size(); ++index)
    reasons.conditions[index].source = sources[index];
  answer.line = std::move(reasons);
  return answer;
}

}  // namespace sensorium::query
