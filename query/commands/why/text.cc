#include <algorithm>

#include "query/commands/why/why.h"
#include "query/format/answer_text.h"
#include "query/format/state_text.h"
#include "query/format/value_path.h"

namespace sensorium::query {
namespace {

constexpr int64_t kDeepestIndent = 40;
constexpr size_t kLongestValue = 400;

const char* Verb(ValueStep::Kind kind) {
  switch (kind) {
    case ValueStep::Kind::kWritten:
      return "written by";
    case ValueStep::Kind::kPartWritten:
      return "written in part by";
    case ValueStep::Kind::kFoundChanged:
      return "found changed after";
    case ValueStep::Kind::kAlreadyThere:
      return "already so at";
    case ValueStep::Kind::kArgument:
      return "passed to";
    case ValueStep::Kind::kResult:
      return "returned by";
    case ValueStep::Kind::kChangedByCall:
      return "found changed at";
    case ValueStep::Kind::kCondition:
      return "chosen by";
    case ValueStep::Kind::kAllocated:
      return "allocated by";
    case ValueStep::Kind::kFreed:
      return "freed by";
    case ValueStep::Kind::kDeclared:
      return "declared by";
    case ValueStep::Kind::kUnknown:
      break;
  }
  return "no source was recorded";
}

// An event's own row would bring in values that have nothing to do with this one.
std::string Where(const DerivedStep& step) {
  if (step.kind == ValueStep::Kind::kUnknown) return "";
  const std::string event =
      step.event ? absl::StrCat(" e", step.event->id, " ", std::string(EnumName(step.event->kind)))
                 : "";
  const char* before_line = step.kind == ValueStep::Kind::kArgument ? ", called at L" : " L";
  return absl::StrCat(event, " ", step.qualname,
                      step.line ? absl::StrCat(before_line, *step.line) : "");
}

void WriteStep(const lang::Language& language, const DerivedStep& step, AnswerText& page) {
  const std::string indent(2 * std::min(step.level, kDeepestIndent), ' ');
  page.Line(
      indent, ValueOfStep(language, step, kLongestValue), "  <- ", Verb(step.kind), Where(step),
      MarksOfStep(step),
      step.unexplored > 0 ? absl::StrCat("  [", step.unexplored, " source(s) not shown]") : "",
      step.line && !step.file.empty() ? absl::StrCat("  at ", step.file, ":", *step.line) : "");
  for (const std::string& note : step.notes) page.Line(indent, "  (", note, ")");
}

std::string VerdictText(const LineReasons& reasons) {
  switch (reasons.verdict) {
    case LineReasons::Verdict::kRan:
      return absl::StrCat("ran ", reasons.runs, " time(s), last at e",
                          reasons.last_run.value_or(0));
    case LineReasons::Verdict::kAllowed:
      return reasons.conditions.empty() ? "is under no condition, and its function was called"
                                        : "was let run by its conditions";
    case LineReasons::Verdict::kNotRun:
      return "did not run";
    case LineReasons::Verdict::kNotCalled:
      return reasons.code_ids.empty() ? "did not run: it is in no traced function that was called"
                                      : "did not run: its function was not called";
    case LineReasons::Verdict::kUnknown:
      break;
  }
  return "may have run; the trace does not say";
}

std::string OutcomesText(const LineCondition& condition) {
  if (condition.is_switch) {
    const char* arm = condition.jump_line ? "the case with the jump" : "its case";
    return absl::StrCat(condition.was_true ? "went to " : "never went to ", arm);
  }
  if (condition.was_true == condition.was_false)
    return condition.was_true ? "was sometimes true and sometimes false"
                              : "has no recorded outcome";
  return condition.was_true ? "was true" : "was false";
}

void WriteCondition(const lang::Language& language, const std::string& file,
                    const LineCondition& condition, AnswerText& page) {
  const std::optional<ValueStep>& evaluation = condition.evaluation;
  std::string what =
      absl::StrCat(condition.source.value_or("the condition"), "  ", OutcomesText(condition));
  if (evaluation && evaluation->event) {
    what = absl::StrCat("e", evaluation->event->id, "  ",
                        ValueOfStep(language, *evaluation, kLongestValue));
    if (condition.is_switch || (condition.was_true && condition.was_false))
      absl::StrAppend(&what, "  (it ", OutcomesText(condition), ")");
  }
  const bool jumped = condition.needed ? condition.was_false : condition.was_true;
  const bool stops = !(condition.needed ? condition.was_true : condition.was_false) && jumped;
  page.Line("  ", file, ":", condition.line, " ", what,
            condition.jump_line && jumped
                ? absl::StrCat("  <- leads to the jump at L", *condition.jump_line)
            : stops ? "  <- kept it from running"
                    : "");
}

void WriteLine(const WhyAnswer& answer, const LineReasons& reasons, AnswerText& page) {
  page.Line(reasons.file, ":", reasons.line, reasons.function.empty() ? "" : " in ",
            reasons.function, " ", VerdictText(reasons));
  for (const LineCondition& condition : reasons.conditions)
    WriteCondition(*answer.run.language, reasons.file, condition, page);
  if (answer.focus && answer.focus->refocus)
    page.Line("see each evaluation and its operands with: ", *answer.focus->refocus);
}

}  // namespace

std::string ToText(const WhyAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.refusal || !answer.not_found.empty()) {
    page.Line(answer.refusal ? "REFUSED: " + *answer.refusal : answer.not_found);
    return std::move(page).Text();
  }
  if (answer.line) {
    WriteLine(answer, *answer.line, page);
    return std::move(page).Text();
  }
  page.Line("why ", answer.request.name.value_or("the condition"), " at e", answer.event_id,
            "; under each value, what went into it");
  for (const DerivedStep& step : answer.derivation.steps)
    WriteStep(*answer.run.language, step, page);
  if (answer.continuation) page.Line("... more; continue with: ", *answer.continuation);
  if (answer.whole_recording) page.Line("store what was left out with: ", *answer.whole_recording);
  if (answer.focus && answer.focus->refocus) page.Line("go further with: ", *answer.focus->refocus);
  return std::move(page).Text();
}

}  // namespace sensorium::query
