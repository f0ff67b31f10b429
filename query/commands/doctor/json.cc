#include "query/commands/doctor/doctor.h"
#include "query/commands/doctor/json_budget.h"
#include "query/format/json_parts.h"
#include "query/format/leak_report.h"
#include "query/format/value_path.h"

namespace sensorium::trace {

static void Describe(const Cure& cure, query::JsonObject& out) {
  out.Type("Experiment", "A change with which the failed check was reached and held; not a fix");
  out.Field("change", cure.change, "flip, force, skip, return, keep_freed or zero");
  out.Sparse("column", cure.column);
  out.Sparse("nth", cure.nth, "The evaluation that was changed; absent for all");
  out.Field("value", cure.value, "What the condition or the result was made");
  out.Field("later_failure", cure.later_failure);
  out.Field("command", cure.command, "The `whatif` that makes it again");
}

static void Describe(const Explanation& explanation, query::JsonObject& out) {
  out.Type("Experiments", "What `explain` did");
  out.Field("of_run", explanation.run);
  out.Field("findings", explanation.findings, "About the case as a whole");
  out.Field("made", explanation.made);
  out.Field("passed", explanation.passed);
  out.Field("inconclusive", explanation.inconclusive);
  out.Field("untried", explanation.untried, "For lack of time");
}

}  // namespace sensorium::trace

namespace sensorium::query {

static void Describe(const ShownSuspect& shown, JsonObject& out) {
  std::vector<std::string> evidence = shown.suspect.evidence;
  if (shown.experiment) evidence.insert(evidence.begin(), *shown.experiment);
  out.Type("Suspect", "A function that the evidence points at; not a verdict");
  out.Field("function", shown.suspect.function, "Without template arguments");
  out.Field("file", shown.suspect.file);
  out.Field("line", shown.suspect.line);
  out.Field("source", shown.source, "Absent if the file is missing or has changed");
  out.Field("evidence", evidence, "In words, the strongest first");
  out.Field("experiment", shown.suspect.cure);
  out.Field("call", shown.call);
}

static void Describe(const Fault& fault, JsonObject& out) {
  out.Type("Fault", "The line on which it crashed");
  out.Field("source", fault.source);
  out.Field("address", fault.address, "Of a bad access");
  out.Field("operands", fault.operands);
  out.Sparse("operands_from_entry", fault.operands_from_entry);
}

static void Describe(const Fold& fold, JsonObject& out) {
  out.Type("Fold", "Frames of a deep stack that are not listed");
  out.Field("frames", fold.frames);
  out.Field("functions", fold.functions);
  out.Field("is_sampled", fold.is_sampled, "Only those near its ends were looked at");
}

static void Describe(const StackFrame& frame, JsonObject& out) {
  out.Type("StackFrame", "An open frame");
  out.Field("arguments_from_entry", frame.is_from_entry,
            "If not, they are as they stood at the failure");
  out.Field("call", frame.activation);
  out.Field("file", frame.file);
  out.Field("line", frame.line);
  out.Sparse("last_recorded_line", frame.has_only_last_line, kLastRecordedLine);
  out.Sparse("aliases", frame.aliases, "Each lists arguments that are one object");
  out.Field("callers_folded", frame.callers_folded.frames > 0 ? &frame.callers_folded : nullptr);
}

static void Describe(const ThreadStack& thread, JsonObject& out) {
  out.Type("ThreadStack", "Where another thread stood");
  out.Field("thread", thread.name);
  out.Field("stack", thread.stack);
  out.Field("wait", thread.wait, "What it waits for, and who holds that");
}

static void Describe(const EarlierCall& call, JsonObject& out) {
  out.Type("EarlierCall", "A call that bears on the failure");
  out.Field("call", call.activation);
  out.Field("has_mentioned_value", call.holds_clue, "It has a value that the failure mentions");
  out.Field("made_mentioned_value", call.made_clue, "It gave that out and had not been given it");
  out.Field("calls_of_function", call.calls, "In the whole test case");
  out.Field("other_thread", call.other_thread);
}

static void Describe(const LeadUp& lead_up, JsonObject& out) {
  out.Type("LeadUp", "The calls before a failure, each list in call order");
  out.Field("test_frame", lead_up.test_frame, "Its id and function");
  out.Field("direct", lead_up.direct, "Made by the test itself");
  out.Field("deeper", lead_up.deeper);
  out.Field("running", lead_up.running, "On other threads");
  out.Field("calls_not_listed", lead_up.calls_past_most + lead_up.calls_not_listed);
  out.Field("calls_not_stored", lead_up.calls_not_stored);
}

static void Describe(const CallCount& count, JsonObject& out) {
  out.Type("CallCount", "How often a test case called a function");
  out.Field("function", count.qualname);
  out.Field("calls", count.calls);
  out.Field("most_elsewhere", count.most_elsewhere, "In any case that it is compared with");
}

static void Describe(const Highlights& highlights, JsonObject& out) {
  out.Type("Highlights", "Call counts that set the test case apart; none of them is a cause");
  out.Field("cases_compared", highlights.cases_compared);
  out.Field("compared_cases_passed", highlights.compared_cases_passed, "Or have no verdict");
  out.Field("only_here", highlights.only_here);
  out.Field("outlying", highlights.outlying);
  out.Field("busiest", highlights.busiest);
}

static void Describe(const Diagnosis& diagnosis, JsonObject& out) {
  out.Type("Diagnosis", "What the trace holds about one failure");
  out.Field("test", diagnosis.test);
  out.Field("raise", diagnosis.raise, "The exception that the failure reports");
  out.Field("first_raise", diagnosis.first_raise, "If that threw the same object again");
  out.Field("first_raise_thread", diagnosis.first_raise_thread, "If it is another");
  out.Field("thread", diagnosis.thread, "Unless it is the test's own");
  out.Field("stack", diagnosis.stack, "Innermost first");
  out.Field("stack_is_of_raise", diagnosis.stack_is_of_raise);
  out.Field("wait", diagnosis.wait, "Of a hang: the thread's name, and what it waits for");
  out.Field("other_threads", diagnosis.other_threads);
  out.Field("unknown", JsonChoice(diagnosis.unknown),
            "What cannot be told, if only an exit status or a verdict says that something failed");
  out.Field("leaks", diagnosis.leaks, "If the failure speaks of one");
  out.Field("lead_up", diagnosis.lead_up);
  out.Field("dropped", diagnosis.dropped, "Raises that went no further");
  out.Field("sanitizer_report", diagnosis.sanitizer_report);
  out.Field("last_output", diagnosis.last_output);
  out.Field("highlights", diagnosis.highlights);
}

static void Describe(const Comparison& comparison, JsonObject& out) {
  out.Type("PassingRun", "The newest earlier run in which the test passed");
  out.Field("run", comparison.passing_run);
  out.Field("step", comparison.step, "If they part, all steps before this one are common");
  out.Field("latest_step", comparison.latest_step, "The first difference is no later than this");
  out.Field("call_here", comparison.call_here, "At `latest_step`, if either side stored it");
  out.Field("call_there", comparison.call_there);
  out.Field("diff_command", comparison.command);
}

static void Describe(const OtherFailure& other, JsonObject& out) {
  out.Type("OtherFailure", "A test that failed besides the one explained");
  out.Field("run", other.run);
  out.Field("process", other.process);
  out.Field("test", other.test);
  out.Sparse("stack", other.stack, "For a child process");
}

void Describe(const DoctorAnswer& answer, JsonObject& out) {
  if (answer.budget > 0) return Describe(WithinBudget(answer), out);
  out.Type("DoctorAnswer", "The explanation of a failure");
  out.Field("run", answer.run);
  out.Field("process", answer.process);
  out.Field("diagnosis", answer.diagnosis);
  out.Field("fault", answer.fault);
  out.Field("suspects", answer.suspects, "The best first");
  out.Field("value_path", answer.value_path.steps.empty() ? nullptr : &answer.value_path);
  out.Field("experiments", answer.explanation);
  out.Sparse("items_omitted", answer.items_omitted, "From the lists, to fit --budget");
  out.Sparse("cases_inferred_from", answer.cases_inferred_from, "If no framework named them");
  out.Field("passing_run", answer.comparison);
  out.Sparse("finding", answer.finding, "What is known in place of a failure");
  out.Field("other_failures", answer.others);
  out.Field("other_failures_omitted", answer.others_not_listed);
  out.Sparse("origin", answer.origin, "Set if `last` is of another project or an older command");
  out.Field("rerecord_command", answer.rerecord_command);
  out.Field("next_commands", answer.next_commands, "The most useful first");
}

}  // namespace sensorium::query
