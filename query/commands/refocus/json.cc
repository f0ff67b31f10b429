#include "query/commands/diff/diff.h"
#include "query/commands/refocus/refocus.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const Licence& licence, JsonObject& out) {
  out.Type("Licence", "What was checked beside the calls");
  out.Field("granted", licence.IsGranted());
  out.Field("agreed", licence.verified, "The checks that found no difference");
  out.Field("reasons", licence.reasons, "For withholding it");
  out.Field("unverifiable", licence.unverifiable);
}

static void Describe(const ChildPair& child, JsonObject& out) {
  out.Type("ChildPair", "A descendant process and its counterpart");
  out.Field("place", child.place);
  out.Field("original", child.original);
  out.Field("rerun", child.rerun);
  out.Field("verdict", JsonChoice(child.comparison.verdict));
  out.Field("diff_command", child.diff_command);
}

void Describe(const RefocusAnswer& answer, JsonObject& out) {
  out.Type("RefocusAnswer", "Whether a rerun, B, was the same execution as its original, A");
  out.Field("original", answer.original);
  out.Field("original_process", answer.original_process);
  out.Field("rerun_argv", answer.plan.command);
  out.Field("cwd", answer.plan.directory);
  out.Field("focus", answer.plan.focus);
  out.Field("window", answer.plan.window);
  out.Field("task", answer.task);
  out.Field("run", answer.rerun, "Absent if the rerun left no counterpart, or several");
  out.Field("process", answer.rerun ? &answer.rerun_process : nullptr);
  out.Field("line_rows", answer.rerun ? &answer.line_rows : nullptr);
  out.Field("line_rows_command", answer.line_rows_command);
  AddComparison(answer.comparison, out);
  out.Field("licence", answer.licence);
  out.Sparse("possible_causes", answer.possible_causes);
  out.Field("whole_test_command", answer.whole_test_command);
  out.Field("children", answer.children);
  out.Field("siblings", answer.siblings, "Other traces of the rerun, compared with nothing");
  out.Field("exempt", answer.exempt);
  out.Field("blind_spots", answer.blind_spots);
}

}  // namespace sensorium::query
