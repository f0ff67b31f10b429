#include "query/commands/diff/diff.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const ShownStep& step, JsonObject& out) {
  out.Type("Step", "A call, return, raise or catch");
  out.Field("event_id", step.event_id);
  out.Field("kind", step.kind);
  out.Field("function", step.qualname);
  out.Sparse("signature", step.signature, "If the function is overloaded");
  out.Field("file", step.file);
}

static void Describe(const Branch& branch, JsonObject& out) {
  out.Type("Branch", "What one side has at the step that differs; with neither, it was not stored");
  out.Field("step", branch.step);
  out.Sparse("ended", branch.ended);
  out.Field("drill_command", branch.drill_command);
  out.Field("rerecord_command", branch.rerecord_command, "Stores the calls that hide it");
}

static void Describe(const CountDifference& count, JsonObject& out) {
  out.Type("CountDifference", "A function that one side called more often");
  out.Field("function", count.qualname);
  out.Field("file", count.file);
  out.Field("calls_in_a", count.calls_in_a);
  out.Field("calls_in_b", count.calls_in_b);
}

static void Describe(const Divergence& found, JsonObject& out) {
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

static void Describe(const StreamTally& tally, JsonObject& out) {
  out.Type("StreamTally", "Streams, paired by name and hash");
  out.Field("equal", tally.equal);
  out.Field("only_in_a", tally.only_in_a);
  out.Field("only_in_b", tally.only_in_b);
  out.Sparse("other_calls", tally.other_calls, "Both sides have them, with different calls");
}

static void Describe(const VerdictChange& change, JsonObject& out) {
  out.Type("VerdictChange", "A case that came out differently");
  out.Field("task", change.task, "Absent for the process as a whole");
  out.Field("a", change.a);
  out.Field("b", change.b);
}

static void Describe(const PlaceDifference& difference, JsonObject& out) {
  out.Type("PlaceDifference", "The first part of a result or an output that differs");
  out.Field("place", difference.place);
  out.Field("a", difference.a, "Absent for a place that the call left unchanged");
  out.Field("b", difference.b);
}

static void Describe(const ResultDifference& difference, JsonObject& out) {
  out.Type("ResultDifference", "A call that both sides made, with different results");
  out.Field("a", difference.a);
  out.Field("b", difference.b);
  out.Field("difference", difference.place, "Absent if they ended in different ways");
}

static void Describe(const StreamResults& results, JsonObject& out) {
  out.Type("StreamResults", "The results that differ in one case or thread");
  out.Field("stream", results.stream);
  out.Field("differences", results.differences, "In order; of each function, the first");
  out.Sparse("has_more", results.has_more);
}

static void Describe(const CallChange& change, JsonObject& out) {
  out.Type("CallChange", "A function whose calls were added, removed or moved");
  out.Field("function", change.qualname);
  out.Field("cases", change.cases, "Those in which its count differs");
  out.Field("calls_in_a", change.calls_in_a, "In those cases");
  out.Field("calls_in_b", change.calls_in_b);
  out.Sparse("moved_in", change.moved_in, "The streams in which a call came at another point");
}

static void Describe(const ResultComparison& results, JsonObject& out) {
  out.Type("ResultComparison", "The results of the stored calls that both sides made");
  out.Field("streams", results.shown);
  out.Sparse("other_results", results.other_results, "More streams with results that differ");
  out.Sparse("same_results", results.same_results, "Streams with other calls, but no such result");
  out.Sparse("not_whole", results.not_whole, "Streams that were compared only up to a gap");
  out.Field("rerecord_a_command", results.rerecord_a);
  out.Field("rerecord_b_command", results.rerecord_b);
  out.Sparse("calls", results.calls, "The most widespread first");
  out.Sparse("functions_with_other_calls", results.functions_with_other_calls);
}

static void Describe(const FunctionPlace& place, JsonObject& out) {
  out.Type("FunctionPlace", "A function that only one side has");
  out.Field("function", place.qualname);
  out.Field("file", place.file);
}

static void Describe(const Move& move, JsonObject& out) {
  out.Type("Move", "A function that is in one file of A and another of B");
  out.Field("function", move.qualname);
  out.Field("from", move.from);
  out.Field("to", move.to);
}

static void Describe(const Moves& moves, JsonObject& out) {
  out.Type("Moves", "What became of the functions that only one side has");
  out.Field("moved", moves.moved);
  out.Field("removed", moves.removed);
  out.Field("added", moves.added);
  out.Field("unpaired", moves.unpaired);
  out.Sparse("module_bodies_dropped", moves.module_bodies_dropped);
}

static void Describe(const InitialiserComparison& initialisers, JsonObject& out) {
  out.Type("Initialisers", "Sites of initialisers, which are compared where both sides ran them");
  out.Field("compared", initialisers.compared);
  out.Field("on_one_side", initialisers.on_one_side);
  out.Field("differing", initialisers.differing);
}

static void Describe(const DifferingValue& side, JsonObject& out) {
  out.Type("DifferingValue", "One side's value");
  out.Field("step", side.step);
  out.Field("value", side.value, "Absent for a place that the call left unchanged");
  out.Field("drill_command", side.drill_command);
}

static void Describe(const ValueDifference& difference, JsonObject& out) {
  out.Type("ValueDifference", "An argument or result that differs in a common step");
  out.Sparse("stream", difference.stream, "Absent for the main thread");
  out.Field("step", difference.step);
  out.Field("place", difference.place);
  out.Field("a", difference.a);
  out.Field("b", difference.b);
}

static void Describe(const ValueComparison& values, JsonObject& out) {
  out.Type("ValueComparison", "What --values found");
  out.Field("first", values.first);
  out.Field("steps_compared", values.steps_compared);
  out.Field("steps_with_missing_values", values.steps_with_missing_values);
  out.Sparse("taken_for_addresses", values.taken_for_addresses,
             "Integers and texts that differ, but only in what looks like an address");
  out.Field("first_taken_for_address", values.first_taken_for_address);
  out.Field("calls_not_stored", values.calls_not_stored);
  out.Field("rerecord_a_command", values.rerecord_a);
  out.Field("rerecord_b_command", values.rerecord_b);
}

void AddComparison(const RunComparison& comparison, JsonObject& out) {
  const auto unless_refused = [&](const auto& part) {
    return comparison.verdict == CompareVerdict::kRefused ? nullptr : &part;
  };
  out.Field("verdict", JsonChoice(comparison.verdict));
  out.Sparse("verdict_changes", comparison.verdict_changes);
  out.Field("results", comparison.results, "If the calls or the verdicts of cases differ");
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

static void Describe(const ComparedRun& side, JsonObject& out) {
  out.Type("ComparedRun", "One side of a comparison");
  out.Field("run", side.run);
  out.Field("main_thread", side.main_thread);
  out.Sparse("main_thread_is_inferred", side.main_thread_is_inferred);
  out.Field("task", side.task);
}

void Describe(const DiffAnswer& answer, JsonObject& out) {
  out.Type("DiffAnswer", "Whether two runs made the same calls");
  out.Field("a", answer.a);
  out.Field("b", answer.b);
  AddComparison(answer.comparison, out);
}

}  // namespace sensorium::query
