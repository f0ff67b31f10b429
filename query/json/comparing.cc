// The answers that set two runs side by side.

#include "query/commands/diff.h"
#include "query/commands/refocus.h"
#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {

static void Describe(const query::ShownStep& step, Object& out) {
  out.Type("Step", "A call, return, raise or catch");
  out.Field("event_id", step.event_id);
  out.Field("kind", step.kind);
  out.Field("function", step.qualname);
  out.Sparse("signature", step.signature, "If the function is overloaded");
  out.Field("file", step.file);
}

static void Describe(const query::Branch& branch, Object& out) {
  out.Type("Branch", "What one side has at the step that differs; with neither, it was not stored");
  out.Field("step", branch.step);
  out.Sparse("ended", branch.ended);
  out.Field("drill_command", branch.drill_command);
  out.Field("rerecord_command", branch.rerecord_command, "Stores the calls that hide it");
}

static void Describe(const query::CountDifference& count, Object& out) {
  out.Type("CountDifference", "A function that one side called more often");
  out.Field("function", count.qualname);
  out.Field("file", count.file);
  out.Field("calls_in_a", count.calls_in_a);
  out.Field("calls_in_b", count.calls_in_b);
}

static void Describe(const query::Divergence& found, Object& out) {
  out.Type("Divergence", "Where two streams part");
  out.Sparse("stream", found.stream, "Absent for the main thread");
  out.Field("step", found.step, "All steps before this one are common");
  out.Field("latest_step", found.latest_step, "The first difference is no later than this");
  out.Field("common", found.common, "A's last stored steps before `step`");
  out.Field("a", found.a, "At `latest_step`");
  out.Field("b", found.b);
  out.Sparse("counts", found.counts);
  out.Sparse("functions_with_other_counts", found.functions_with_other_counts);
}

static void Describe(const query::StreamTally& tally, Object& out) {
  out.Type("StreamTally", "Streams, paired by name and hash");
  out.Field("equal", tally.equal);
  out.Field("only_in_a", tally.only_in_a);
  out.Field("only_in_b", tally.only_in_b);
}

static void Describe(const query::FunctionPlace& place, Object& out) {
  out.Type("FunctionPlace", "A function that only one side has");
  out.Field("function", place.qualname);
  out.Field("file", place.file);
}

static void Describe(const query::Move& move, Object& out) {
  out.Type("Move", "A function that is in one file of A and another of B");
  out.Field("function", move.qualname);
  out.Field("from", move.from);
  out.Field("to", move.to);
}

static void Describe(const query::Moves& moves, Object& out) {
  out.Type("Moves", "What became of the functions that only one side has");
  out.Field("moved", moves.moved);
  out.Field("removed", moves.removed);
  out.Field("added", moves.added);
  out.Field("unpaired", moves.unpaired);
  out.Sparse("module_bodies_dropped", moves.module_bodies_dropped);
}

static void Describe(const query::InitialiserComparison& initialisers, Object& out) {
  out.Type("Initialisers", "Sites of initialisers, which are compared where both sides ran them");
  out.Field("compared", initialisers.compared);
  out.Field("on_one_side", initialisers.on_one_side);
  out.Field("differing", initialisers.differing);
}

static void Describe(const query::DifferingValue& side, Object& out) {
  out.Type("DifferingValue", "One side's value");
  out.Field("step", side.step);
  out.Field("value", side.value, "Absent for a place that the call left unchanged");
  out.Field("drill_command", side.drill_command);
}

static void Describe(const query::ValueDifference& difference, Object& out) {
  out.Type("ValueDifference", "An argument or result that differs in a common step");
  out.Sparse("stream", difference.stream, "Absent for the main thread");
  out.Field("step", difference.step);
  out.Field("place", difference.place);
  out.Field("a", difference.a);
  out.Field("b", difference.b);
}

static void Describe(const query::ValueComparison& values, Object& out) {
  out.Type("ValueComparison", "What --values found");
  out.Field("first", values.first);
  out.Field("steps_compared", values.steps_compared);
  out.Field("steps_with_missing_values", values.steps_with_missing_values);
  out.Field("calls_not_stored", values.calls_not_stored);
  out.Field("rerecord_a_command", values.rerecord_a);
  out.Field("rerecord_b_command", values.rerecord_b);
}

static void AddComparison(const query::RunComparison& comparison, Object& out) {
  const auto unless_refused = [&](const auto& part) {
    return comparison.verdict == query::CompareVerdict::kRefused ? nullptr : &part;
  };
  out.Field("verdict", Choice(comparison.verdict, query::kCompareVerdictNames));
  out.Sparse("refused", comparison.refusals, "Why nothing was compared");
  out.Field("equal_steps", unless_refused(comparison.steps), "In the streams that are the same");
  out.Field("tasks", unless_refused(comparison.tasks));
  out.Field("threads", unless_refused(comparison.threads), "Other than the main one");
  out.Field("divergences", unless_refused(comparison.divergences));
  out.Sparse("calls_in_other_files", comparison.calls_in_other_files);
  out.Field("initialisers", unless_refused(comparison.initialisers));
  out.Field("moves", comparison.moves);
  out.Sparse("modulo_location", comparison.relied_on_moves);
  out.Field("values", comparison.values);
  out.Field("notes", comparison.notes);
}

static void Describe(const query::ComparedRun& side, Object& out) {
  out.Type("ComparedRun", "One side of a comparison");
  out.Field("run", side.run);
  out.Field("main_thread", side.main_thread);
  out.Sparse("main_thread_is_inferred", side.main_thread_is_inferred);
  out.Field("task", side.task);
}

void Describe(const query::DiffAnswer& answer, Object& out) {
  out.Type("DiffAnswer", "Whether two runs made the same calls");
  out.Field("a", answer.a);
  out.Field("b", answer.b);
  AddComparison(answer.comparison, out);
}

static void Describe(const query::Licence& licence, Object& out) {
  out.Type("Licence", "What was checked beside the calls");
  out.Field("granted", licence.IsGranted());
  out.Field("agreed", licence.verified, "The checks that found no difference");
  out.Field("reasons", licence.reasons, "For withholding it");
  out.Field("unverifiable", licence.unverifiable);
}

static void Describe(const query::ChildPair& child, Object& out) {
  out.Type("ChildPair", "A descendant process and its counterpart");
  out.Field("place", child.place);
  out.Field("original", child.original);
  out.Field("rerun", child.rerun);
  out.Field("verdict", Choice(child.comparison.verdict, query::kCompareVerdictNames));
  out.Field("diff_command", child.diff_command);
}

void Describe(const query::RefocusAnswer& answer, Object& out) {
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

}  // namespace sensorium::json
