#include <algorithm>

#include "absl/strings/str_join.h"
#include "query/commands/tree/tree.h"
#include "query/format/answer_text.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

using Heading = TreeSection::Heading;

std::string HiddenText(const Hidden& hidden) {
  return absl::StrCat(hidden.is_lower_bound ? "at least " : "", hidden.subtrees, " subtree(s)",
                      hidden.gaps > 0 ? absl::StrCat(" and ", hidden.gaps, " gap(s)") : "");
}

std::string HeadingText(const TreeSection& section) {
  if (section.heading == Heading::kOutsideTasks) return "outside any task";
  if (section.heading == Heading::kTask) {
    const std::string verdict = TaskVerdict(section.task);
    return absl::StrCat("task ", TaskLabel(section.task), verdict.empty() ? "" : "  ", verdict);
  }
  return absl::StrCat(
      "thread ", section.thread_name, "  ",
      section.started_by ? "started by " + *section.started_by : "starter not recorded",
      section.heading == Heading::kThreadDuringTask ? "  during the task" : "");
}

void WriteSection(const TreeSection& section, Abridger& abridger, AnswerText& page) {
  const bool has_heading = section.heading != Heading::kNone;
  if (has_heading) {
    std::vector<std::string> notes;
    if (section.calls) notes.push_back(absl::StrCat(*section.calls, " call(s)"));
    if (section.hidden.Any()) notes.push_back(HiddenText(section.hidden) + " not shown");
    page.Line(HeadingText(section), notes.empty() ? "" : "  (" + absl::StrJoin(notes, "; ") + ")");
  }
  for (const TreeRow& row : section.rows) {
    page.Line(has_heading ? "  " : "", FormatTreeRow(row, abridger));
  }
}

void WriteOmittedSections(const OmittedSections& omitted, int64_t limit, AnswerText& page) {
  std::vector<std::string> parts;
  if (omitted.tasks > 0) {
    parts.push_back(absl::StrCat(
        omitted.tasks, " more task(s)",
        omitted.failed_tasks > 0 ? absl::StrCat(" (", omitted.failed_tasks, " failed)") : ""));
  }
  if (omitted.threads > 0) parts.push_back(absl::StrCat(omitted.threads, " more thread(s)"));
  page.Line("... ", absl::StrJoin(parts, " and "), " beyond --limit ", limit,
            "; continue with: ", omitted.continuation);
}

}  // namespace

std::string ToText(const TreeAnswer& answer) {
  const TreeRequest& request = answer.request;
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.run.parentage_assumed) page.Line(kAssumedParentage);
  if (answer.ancestors_omitted > 0) {
    page.Line("... ", answer.ancestors_omitted, " outer caller(s) beyond --limit ", request.limit);
  }
  Abridger abridger(answer.run);
  for (const TreeSection& section : answer.sections) WriteSection(section, abridger, page);
  if (answer.not_found) page.Line(*answer.not_found);
  const bool has_tasks =
      std::ranges::count(answer.sections, Heading::kTask, &TreeSection::heading) > 0;
  if (answer.sections.size() > 1 || (has_tasks && !request.task)) {
    page.Line("order between ", has_tasks ? "tasks" : "threads", " is not causal");
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
  if (answer.failed_task_command) {
    page.Line("more of the first task that did not pass: ", *answer.failed_task_command);
  }
  if (answer.omitted) WriteOmittedSections(*answer.omitted, request.limit, page);
  if (answer.continuation) {
    page.Line("... ", HiddenText(answer.hidden), " beyond --depth ", request.depth, " or --limit ",
              request.limit, "; continue with: ", *answer.continuation);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
