#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/commands/diff/diff.h"
#include "query/commands/refocus/refocus.h"
#include "query/format/answer_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kTracesNamed = 5;

void WriteList(const std::string& heading, const std::vector<std::string>& items,
               AnswerText& page) {
  if (items.empty()) return;
  page.Line(heading);
  for (const std::string& item : items) page.Line("  - ", item);
}

void WriteLicence(const Licence& licence, const std::string& original, AnswerText& page) {
  if (licence.IsGranted()) {
    page.Line("licence: verified against ", original,
              " on exactly these points, and no others: ", absl::StrJoin(licence.verified, "; "));
  } else {
    WriteList("licence: WITHHELD, because:", licence.reasons, page);
  }
  if (!licence.unverifiable.empty())
    page.Line("unverifiable: ", absl::StrJoin(licence.unverifiable, "; "));
}

void WriteLineRows(const RefocusAnswer& answer, AnswerText& page) {
  if (answer.line_rows_command) {
    page.Line("read its ", answer.line_rows, " LINE row(s) with: ", *answer.line_rows_command);
  } else if (!answer.plan.focus.empty()) {
    page.Line("the rerun has no LINE rows: no focused statement ran",
              answer.plan.window ? " inside the window" : "",
              answer.plan.Rebuilds()
                  ? ""
                  : ", or the focus is not compiled in; exec builds nothing, so give "
                    "the same --focus to the build first");
  }
}

}  // namespace

std::string Announcement(const RerunPlan& plan, const Licence& sources) {
  AnswerText page;
  page.Line("command: ", text::ShellCommand(plan.command));
  page.Line("cwd: ", plan.directory);
  page.Line("focus: ", plan.focus.empty() ? "none" : absl::StrJoin(plan.focus, ", "),
            plan.window ? "  window: " + *plan.window : "");
  page.Line("source: ",
            absl::StrJoin(sources.IsGranted() ? sources.verified : sources.reasons, "; "));
  return std::move(page).Text();
}

std::string ToText(const RefocusAnswer& answer) {
  AnswerText page;
  page.Line("refocus-of: ", answer.original.id, answer.task ? "  task: " + *answer.task : "",
            "  (A is the original, B the rerun)");
  if (answer.rerun) {
    page.Line("run: ", answer.rerun->id);
    page.Line("exit: rerun ", ExitText(answer.rerun_process), "   original ",
              ExitText(answer.original_process));
  }
  WriteComparison("refocus verdict: ", answer.comparison, *answer.original.language, page);
  if (answer.licence) WriteLicence(*answer.licence, answer.original.id, page);
  for (size_t shown = 0; const ChildPair& child : answer.children) {
    if (!child.diff_command || ++shown > kTracesNamed) continue;
    page.Line("compare the children ", child.place, " with: ", *child.diff_command);
  }
  WriteList("possible causes:", answer.possible_causes, page);
  if (answer.whole_test_command) {
    page.Line(
        "the case ran alone, so what earlier cases left behind may be the cause; rerun the "
        "whole test with: ",
        *answer.whole_test_command);
  }
  if (answer.rerun && answer.comparison.verdict == CompareVerdict::kRefused) {
    page.Line("the new trace is kept, UNVERIFIED: it may not be the original's execution");
  }
  if (answer.rerun) WriteLineRows(answer, page);
  if (!answer.siblings.empty()) {
    page.Line("other traces of this rerun, compared with nothing: ",
              text::ShortList(answer.siblings, kTracesNamed));
  }
  for (const std::string& exemption : answer.exempt) page.Line(exemption);
  page.Line("blind spots: ", absl::StrJoin(answer.blind_spots, "; "));
  return std::move(page).Text();
}

}  // namespace sensorium::query
