#include "query/format/value_path.h"

#include "absl/strings/str_join.h"
#include "query/base/escape.h"
#include "query/format/json_parts.h"
#include "query/model/language/value_text.h"
#include "query/trace/qualname.h"

namespace sensorium::query {
namespace {

constexpr size_t kLongestPathValue = 40;
constexpr int64_t kStepsOfAPriority = 7;

std::string BriefValue(const lang::Language& language, const trace::Value& value, size_t longest) {
  std::string shown;
  AppendValue(language, value, Detail::kBrief, shown);
  return text::Clipped(shown, longest);
}

// `Class::method`: the file says the rest.
std::string LastTwoNames(const std::string& qualname) {
  const std::string name = trace::WithoutTemplateArguments(qualname);
  const size_t last = name.rfind("::");
  const size_t before = last == std::string::npos || last == 0 ? last : name.rfind("::", last - 1);
  return before == std::string::npos ? name : name.substr(before + 2);
}

std::string WhatHappened(const lang::Language& language, PathStep step) {
  if (const size_t call = step.place.find("(...)");
      call != std::string::npos && step.place.starts_with(step.qualname))
    step.place.replace(0, call + 5, "result");
  const std::string value = ValueOfStep(language, step, kLongestPathValue);
  switch (step.kind) {
    case ValueStep::Kind::kArgument:
      return absl::StrCat("passes ", value, " to ", LastTwoNames(step.qualname));
    case ValueStep::Kind::kAllocated:
      return "allocates " + value;
    case ValueStep::Kind::kFreed:
      return "frees " + value;
    case ValueStep::Kind::kAlreadyThere:
      return "reads " + value;
    default:
      return step.place.empty() && step.kind != ValueStep::Kind::kCondition ? "writes it" : value;
  }
}

}  // namespace

std::string ValueOfStep(const lang::Language& language, const ValueStep& step, size_t longest) {
  if (step.kind != ValueStep::Kind::kCondition) {
    return absl::StrCat(step.place.empty() ? "(unnamed)" : step.place, step.value ? "=" : "",
                        step.value ? BriefValue(language, *step.value, longest) : "");
  }
  std::string shown = step.place.empty() ? "a condition" : text::Clipped(step.place, 2 * longest);
  if (step.value) absl::StrAppend(&shown, " is ", step.value->truth ? "true" : "false");
  for (const char* separator = ", with "; const trace::Value& operand : step.operands) {
    absl::StrAppend(&shown, std::exchange(separator, ", "), operand.name, "=",
                    BriefValue(language, operand, longest));
  }
  return shown;
}

std::string MarksOfStep(const ValueStep& step) {
  std::vector<std::string> marks;
  if (step.role == trace::Origin::Input::Role::kAddress) marks.emplace_back("says where");
  if (step.role == trace::Origin::Input::Role::kGiven) marks.emplace_back("given to that call");
  if (step.role == trace::Origin::Input::Role::kChoice && step.kind != ValueStep::Kind::kCondition)
    marks.emplace_back("tested");
  if (step.copies > 0)
    marks.push_back(absl::StrCat(step.copies, step.copies == 1 ? " copy" : " copies", " folded"));
  if (step.repeats > 0) marks.push_back(absl::StrCat(step.repeats, " repeated step(s) folded"));
  if (step.is_by_value) marks.emplace_back("matched by value alone");
  return marks.empty() ? "" : absl::StrCat("  [", absl::StrJoin(marks, "; "), "]");
}

// A step names its function only if the step above it has another.
void WriteValuePath(const RunHeader& run, const ValuePath& path, int first_priority,
                    BudgetedText& out) {
  if (path.steps.empty()) return;
  out.Heading("path of the value: (latest first)");
  int64_t last_code = 0;
  int64_t copies = 0;
  for (const PathStep& step : path.steps) {
    copies += step.copies;
    if (!out.Offer(first_priority + static_cast<int>(step.rank / kStepsOfAPriority), "path step"))
      continue;
    const std::string where = absl::StrCat(
        std::exchange(last_code, step.code_id) == step.code_id ? " " : LastTwoNames(step.function),
        " ", step.file, step.line ? absl::StrCat(":", *step.line) : "");
    out.page().Line("  ", where, step.event ? absl::StrCat(" e", step.event->id) : "", "  ",
                    WhatHappened(*run.language, step),
                    step.runs > 1 ? absl::StrCat("  [", step.runs, " runs]") : "",
                    step.is_by_value ? "  [matched by value alone]" : "",
                    step.notes.empty() ? "" : absl::StrCat("  (", step.notes.front(), ")"));
  }
  if ((copies > 0 || path.further_steps > 0) && out.Offer(first_priority, "path step")) {
    out.page().Line("  folded: ", copies, " copies; further back: ", path.further_steps,
                    " lines; go on from a step with: sensorium why ", run.reference, " eN");
  }
  if (!path.more_focus.empty() && out.Offer(first_priority, "path step")) {
    constexpr size_t kMostSpecs = 6;
    std::vector<std::string> words = {"sensorium", "refocus", run.reference};
    for (const std::string& spec :
         path.more_focus.size() > kMostSpecs ? std::vector<std::string>{"*"} : path.more_focus)
      words.insert(words.end(), {"--focus", spec});
    if (path.task) words.insert(words.end(), {"--task", *path.task});
    out.page().Line("  go further with: ", text::ShellCommand(words));
  }
  out.Heading("");
}

void AddValueStep(const ValueStep& step, JsonObject& out) {
  out.Field("place", step.place, "For a condition, its text; empty if the trace has no name");
  out.Field("value", step.value);
  out.Sparse("operands", step.operands, "Of a condition");
  out.Field("kind", JsonChoice(step.kind));
  out.Field("role", JsonChoice(step.role),
            "It gave the value, chose it, said where it lay, or was given to a call without rows");
  out.Field("event",
            step.event ? std::optional(NamedEvent{*step.event, step.qualname}) : std::nullopt);
  out.Field("line", step.line, "For an argument, that of the call in its caller");
  out.Sparse("by_value", step.is_by_value, "Code without rows may have written the same value");
  out.Sparse("copies_folded", step.copies);
  out.Sparse("repeats_folded", step.repeats, "Further runs of lines that other steps show");
  out.Sparse("notes", step.notes);
}

void Describe(const PathStep& step, JsonObject& out) {
  out.Type("PathStep", "A line that had a part in the wrong value");
  out.Field("function", step.function);
  out.Field("file", step.file);
  out.Field("rank", step.rank, "From 0, for the step nearest to the failure");
  out.Field("runs", step.runs, "How often the line had a part in it");
  AddValueStep(step, out);
}

void Describe(const ValuePath& path, JsonObject& out) {
  out.Type("ValuePath", "The way from what a failure used back to where that was made");
  out.Field("steps", path.steps, "Latest first");
  out.Field("further_steps", path.further_steps, "Lines that had a part in it and are not listed");
  out.Sparse("more_focus", path.more_focus, "The --focus specs with which it would go further");
}

}  // namespace sensorium::query
