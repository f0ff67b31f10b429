#include <algorithm>

#include "query/commands/why/why.h"
#include "query/format/answer_text.h"
#include "query/format/state_text.h"
#include "query/model/language/value_text.h"

namespace sensorium::query {
namespace {

constexpr int64_t kDeepestIndent = 40;

const char* Verb(WhyStep::Kind kind) {
  switch (kind) {
    case WhyStep::Kind::kWritten:
      return "written by";
    case WhyStep::Kind::kPartWritten:
      return "written in part by";
    case WhyStep::Kind::kFoundChanged:
      return "found changed after";
    case WhyStep::Kind::kAlreadyThere:
      return "already so at";
    case WhyStep::Kind::kArgument:
      return "passed to";
    case WhyStep::Kind::kResult:
      return "returned by";
    case WhyStep::Kind::kChangedByCall:
      return "found changed at";
    case WhyStep::Kind::kRepeat:
      return "also from";
    case WhyStep::Kind::kUnknown:
      break;
  }
  return "no source was recorded";
}

// An event's own row would bring in values that have nothing to do with this one.
std::string Where(const WhyStep& step, const trace::Event& event) {
  const bool is_call = event.kind == trace::EventKind::kCall;
  std::string where =
      absl::StrCat(" e", event.id, " ", std::string(EnumName(event.kind)), " ", step.qualname);
  if (const auto line = event.kind == trace::EventKind::kLine ? event.line : step.line) {
    absl::StrAppend(&where, is_call ? ", called at L" : " L", *line);
  }
  return where;
}

void WriteStep(const lang::Language& language, const WhyStep& step, AnswerText& page) {
  const std::string indent(2 * std::min(step.level, kDeepestIndent), ' ');
  std::string line = indent + step.place;
  if (step.value) {
    line += '=';
    AppendValue(language, *step.value, Detail::kBrief, line);
  }
  page.Line(
      line, "  <- ", Verb(step.kind), step.event ? Where(step, *step.event) : "",
      step.unexplored > 0 ? absl::StrCat("  [", step.unexplored, " source(s) not shown]") : "");
  for (const std::string& note : step.notes) page.Line(indent, "  (", note, ")");
}

}  // namespace

std::string ToText(const WhyAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.refusal || !answer.not_found.empty()) {
    page.Line(answer.refusal ? "REFUSED: " + *answer.refusal : answer.not_found);
    return std::move(page).Text();
  }
  page.Line("why ", answer.request.name, " at e", answer.event_id,
            "; under each value, what went into it");
  for (const WhyStep& step : answer.derivation.steps) WriteStep(*answer.run.language, step, page);
  if (answer.continuation) page.Line("... more; continue with: ", *answer.continuation);
  if (answer.whole_recording) page.Line("store what was left out with: ", *answer.whole_recording);
  if (answer.focus && answer.focus->refocus) page.Line("go further with: ", *answer.focus->refocus);
  return std::move(page).Text();
}

}  // namespace sensorium::query
