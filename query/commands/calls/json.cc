#include "query/commands/calls/calls.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const CallTime& time, JsonObject& out) {
  out.Type("CallTime", "The time of stored calls, with the recorder's cost");
  out.Field("timed_calls", time.timed_calls, "Those with a time at both ends");
  out.Field("total_ns", time.total_ns, "With callees; a lower bound unless every call was timed");
  out.Field("own_ns", time.own_ns, "Without traced callees");
  out.Sparse("counted_ns", time.counted_ns, "In itself and in counted calls under it");
  out.Field("longest_ns", time.longest_ns);
}

static void Describe(const FunctionTotals& row, JsonObject& out) {
  out.Type("FunctionTotals", "The calls of one function");
  out.Field("function", row.function);
  out.Field("file", row.file);
  out.Field("line", row.line);
  out.Field("calls", row.calls);
  out.Field("stored", row.stored);
  out.Field("time", row.time);
}

static void Describe(const CaseCalls& row, JsonObject& out) {
  out.Type("CaseCalls", "The calls made during one test case");
  out.Field("task", row.task, "Absent for the calls outside any case");
  out.Field("ctest_test", row.ctest_test, "For those");
  out.Sparse("failed", row.failed);
  out.Field("calls", row.calls);
  out.Field("stored", row.stored);
}

static void Describe(const CallerCalls& row, JsonObject& out) {
  out.Type("CallerCalls", "The calls with one nearest traced caller");
  out.Field("function", row.function, "Absent for the calls that had none");
  out.Sparse("file", row.file);
  out.Field("calls", row.calls);
}

static void Describe(const SeenValue& value, JsonObject& out) {
  out.Type("SeenValue", "A value, and where it was first seen");
  out.Field("display", value.display);
  out.Field("times", value.times);
  out.Field("run", value.run);
  out.Field("event_id", value.event_id);
}

static void Describe(const SeenValues& seen, JsonObject& out) {
  out.Type("SeenValues", "What the stored calls had for one argument, or ended with");
  out.Field("role", JsonChoice(seen.role));
  out.Field("name", seen.name);
  out.Field("captured", seen.captured);
  out.Sparse("not_captured", seen.not_captured, "By calls that were stored");
  out.Field("distinct", seen.distinct);
  out.Sparse("has_more_distinct", seen.has_more_distinct, "Than there was room to tell apart");
  out.Field("lowest", seen.lowest, "Of the numbers");
  out.Field("highest", seen.highest);
  out.Field("commonest", seen.commonest);
}

void Describe(const CallsAnswer& answer, JsonObject& out) {
  const auto with_fn = [&](const auto& part) { return answer.function ? &part : nullptr; };
  out.Type("CallsAnswer", "How often functions were called, from where, with what and how long");
  AddAskedRuns(answer.asked, out);
  out.Field("function", answer.function, "As it was asked for");
  out.Field("task", answer.task);
  out.Field("calls", answer.calls);
  out.Field("stored", answer.stored, "Values and times are of these alone");
  out.Field("exact", answer.uncounted.empty(), "Otherwise every count is a lower bound");
  out.Sparse("uncounted", answer.uncounted, "Why there may have been more calls");
  out.Field("functions", answer.by_calls.total);
  out.Field("by_calls", answer.by_calls.rows);
  out.Field("by_time", answer.function ? nullptr : &answer.by_time);
  out.Field("cases", with_fn(answer.by_case.total));
  out.Field("by_case", with_fn(answer.by_case.rows), "Failed cases first");
  out.Field("callers", with_fn(answer.by_caller.total));
  out.Field("by_caller", with_fn(answer.by_caller.rows));
  out.Sparse("callers_unknown", answer.callers_unknown, "The calls that are in no caller's count");
  out.Sparse("callers_are_doubtful", answer.callers_are_doubtful, "Calls did not nest");
  out.Field("values", with_fn(answer.values));
  out.Field("time", with_fn(answer.time), "Summed over the functions");
  out.Sparse("similar", answer.similar, "Functions of the run, if none of that name was called");
  out.Field("rerecord_command", answer.rerecord_command, "Stores calls that were only counted");
  out.Sparse("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::query
