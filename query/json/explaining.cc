// The answers that say what went wrong.

#include "query/commands/doctor.h"
#include "query/commands/exceptions.h"
#include "query/commands/failures.h"
#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {
namespace {

void AddSurvey(const query::Survey& survey, Object& out) {
  out.Field("invocation", survey.invocation);
  out.Field("runs", survey.runs);
  out.Field("refused", survey.refusal, "Why nothing was checked");
}

// A refused answer has no counts, since nothing was counted.
template <typename T>
const T* Unless(const query::Survey& survey, const T& count) {
  return survey.refusal ? nullptr : &count;
}

}  // namespace

static void Describe(const lang::Place& place, Object& out) {
  out.Type("Place", "An event or a frame, and where it is in the source");
  out.Field("event_id", place.event_id);
  out.Field("frame_id", place.frame_id);
  out.Field("function", place.qualname);
  out.Field("line", place.line);
  out.Sparse("how", place.how, "What became of the error there");
}

static void Describe(const lang::Raise& raise, Object& out) {
  const lang::Verdict& verdict = raise.verdict;
  out.Type("Raise", "An exception, fatal ending or error value, and what became of it");
  out.Field("origin", NamedEvent{raise.origin, raise.qualname});
  out.Field("route", raise.route, "The callers that passed it on");
  out.Field("disposition", Choice(verdict.disposition, lang::kDispositionNames));
  out.Sparse("reason", verdict.reason, "A word or two, the same for every verdict of its kind");
  out.Field("at", verdict.at, "The handler, or wherever else its story ends");
  out.Field("evidence", verdict.evidence);
  out.Field("successor", verdict.successor, "What was thrown in its place");
  out.Field("expected", verdict.is_expected, "The test itself asked for it");
  out.Field("reported_after_event_id", verdict.reported_after, "A failed assertion about it");
}

static void Describe(const query::Shape& shape, Object& out) {
  out.Type("RaiseGroup", "Raises that tell the same story");
  out.Field("first", shape.first);
  out.Field("first_run", shape.first_run);
  out.Field("other_thread", shape.other_thread, "If it is not the thread of the task asked for");
  out.Field("count", shape.count);
  out.Field("event_ids", shape.origin_ids, "Of the first few");
  out.Field("processes", shape.runs.size());
  out.Field("distinct_origins", shape.origins.size());
  out.Field("distinct_messages", shape.messages.size());
  out.Field("distinct_routes", shape.routes.size());
  out.Field("details_vary", shape.details.size() > 1);
}

static void Describe(const query::Uncaught& uncaught, Object& out) {
  out.Type("Uncaught", "What ended a process");
  out.Field("run", uncaught.run);
  out.Field("exception", uncaught.exception);
}

static void Describe(const lang::Aside& aside, Object& out) {
  out.Type("Note", "What is counted or noted, and not judged");
  out.Field("label", aside.label);
  out.Sparse("count", aside.count);
  out.Sparse("meaning", aside.meaning);
  out.Field("items", aside.items);
}

void Describe(const query::ExceptionsAnswer& answer, Object& out) {
  const auto tally = Tally(lang::kDispositionNames, answer.tally);
  std::map<std::string, int64_t> reasons;
  for (const auto& [reason, count] : answer.ambiguous_by_reason) reasons[reason] = count;
  out.Type("ExceptionsAnswer", "What became of each raise");
  AddSurvey(answer.survey, out);
  out.Field("uncaught", answer.uncaught);
  out.Field("notes", answer.asides);
  out.Field("raised", Unless(answer.survey, answer.raised));
  out.Field("skipped", Unless(answer.survey, answer.skipped), "By --after");
  out.Field("dispositions", Unless(answer.survey, tally));
  out.Sparse("ambiguous_by_reason", reasons);
  out.Sparse("rows_not_stored", answer.rows_not_stored, "Raises and catches that were left out");
  out.Field("groups", answer.page);
  out.Field("groups_omitted", answer.shapes_omitted);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
}

static void Describe(const query::FailedTest& test, Object& out) {
  out.Type("FailedTest", "A test that failed; or the process, for what failed outside any");
  out.Field("name", test.task ? test.task->name : test.name);
  out.Field("task", test.task);
  out.Field("frame_id", test.frame_id, "Where a test is a frame and no task");
  out.Field("failure", test.failure, "What ended it, or else its first failed assertion");
  out.Field("other_failures", test.others);
}

static void Describe(const query::FailureEntry& entry, Object& out) {
  out.Type("FailureEntry", "A failed test, and where it failed");
  out.Field("run", entry.run);
  out.Field("process", entry.process);
  out.Field("test", entry.test);
  out.Field("test_frame", entry.test_frame, "Its id and function");
  out.Field("deepest_frame", entry.deepest_frame);
  out.Field("raise", entry.raise);
}

void Describe(const query::FailuresAnswer& answer, Object& out) {
  out.Type("FailuresAnswer", "The tests that failed");
  AddSurvey(answer.survey, out);
  out.Field("test_cases", Unless(answer.survey, answer.test_cases));
  out.Field("ctest_processes", Unless(answer.survey, answer.ctest_processes));
  out.Field("failed", Unless(answer.survey, answer.failed));
  out.Field("failures", answer.page);
  out.Sparse("continuation", answer.continuation, kContinuation);
  out.Sparse("explain_command", answer.failed_process_command.value_or(answer.explain_command));
  out.Field("doubt", answer.doubt, "Why finding no failure does not show that the run passed");
}

static void Describe(const query::Fold& fold, Object& out) {
  out.Type("Fold", "Frames of a deep stack that are not listed");
  out.Field("frames", fold.frames);
  out.Field("functions", fold.functions);
  out.Field("is_sampled", fold.is_sampled, "Only those near its ends were looked at");
}

static void Describe(const query::StackFrame& frame, Object& out) {
  out.Type("StackFrame", "An open frame");
  out.Field("arguments_from_entry", frame.is_from_entry,
            "If not, they are as they stood at the failure");
  out.Field("call", frame.activation);
  out.Field("file", frame.file);
  out.Field("line", frame.line);
  out.Sparse("aliases", frame.aliases, "Each lists arguments that are one object");
  out.Field("callers_folded", frame.callers_folded.frames > 0 ? &frame.callers_folded : nullptr);
}

static void Describe(const query::ThreadStack& thread, Object& out) {
  out.Type("ThreadStack", "Where another thread stood");
  out.Field("thread", thread.name);
  out.Field("stack", thread.stack);
}

static void Describe(const query::Suspect& suspect, Object& out) {
  out.Type("Suspect", "A test of a home-made harness that seems to have failed; a guess");
  out.Field("function", suspect.test.name);
  out.Field("frame_id", suspect.test.frame_id);
  out.Field("task_id", suspect.test.task_id);
  out.Field("sign", Choice(suspect.sign, {"source_line", "name", "report", "position"}));
  out.Field("line", suspect.last_line, "The last of its lines that the output names");
  out.Field("output", suspect.output);
}

static void Describe(const query::HarnessSigns& signs, Object& out) {
  out.Type("HarnessSigns", "What a home-made harness shows of a failure");
  out.Field("failure_lines", signs.failure_lines);
  out.Field("reports", signs.reports, "Calls that are named like a failure's report");
  out.Field("test_fn_globs", signs.globs);
  out.Field("suspects", signs.suspects);
}

static void Describe(const query::EarlierCall& call, Object& out) {
  out.Type("EarlierCall", "A call that came before the failure");
  out.Field("call", call.activation);
  out.Field("has_mentioned_value", call.holds_clue, "It has a value that the failure mentions");
  out.Field("made_mentioned_value", call.made_clue, "It gave that out and had not been given it");
  out.Field("calls_of_function", call.calls, "In the whole test case");
  out.Field("other_thread", call.other_thread);
}

static void Describe(const query::LeadUp& lead_up, Object& out) {
  out.Type("LeadUp", "The calls before a failure, each list in call order");
  out.Field("test_frame", lead_up.test_frame, "Its id and function");
  out.Field("direct", lead_up.direct, "Made by the test itself");
  out.Field("deeper", lead_up.deeper);
  out.Field("running", lead_up.running, "On other threads");
  out.Field("calls_not_listed", lead_up.calls_past_most + lead_up.calls_not_listed);
  out.Field("calls_not_stored", lead_up.calls_not_stored);
}

static void Describe(const query::CallCount& count, Object& out) {
  out.Type("CallCount", "How often a test case called a function");
  out.Field("function", count.qualname);
  out.Field("calls", count.calls);
  out.Field("most_elsewhere", count.most_elsewhere, "In any case that it is compared with");
}

static void Describe(const query::Highlights& highlights, Object& out) {
  out.Type("Highlights", "Call counts that set the test case apart; none of them is a cause");
  out.Field("cases_compared", highlights.cases_compared);
  out.Field("compared_cases_passed", highlights.compared_cases_passed, "Or have no verdict");
  out.Field("only_here", highlights.only_here);
  out.Field("outlying", highlights.outlying);
  out.Field("busiest", highlights.busiest);
}

static void Describe(const query::Diagnosis& diagnosis, Object& out) {
  out.Type("Diagnosis", "What the trace holds about one failure");
  out.Field("test", diagnosis.test);
  out.Field("raise", diagnosis.raise, "The exception that the failure reports");
  out.Field("first_raise", diagnosis.first_raise, "If that threw the same object again");
  out.Field("first_raise_thread", diagnosis.first_raise_thread, "If it is another");
  out.Field("thread", diagnosis.thread, "Unless it is the test's own");
  out.Field("stack", diagnosis.stack, "Innermost first");
  out.Field("stack_is_of_raise", diagnosis.stack_is_of_raise);
  out.Field("other_threads", diagnosis.other_threads);
  out.Field("harness", diagnosis.harness, "If only the exit status says that something failed");
  out.Field("examined", diagnosis.examined, "Whose calls are listed in that case");
  out.Field("lead_up", diagnosis.lead_up);
  out.Field("dropped", diagnosis.dropped, "Raises that went no further");
  out.Field("sanitizer_report", diagnosis.sanitizer_report);
  out.Field("last_output", diagnosis.last_output);
  out.Field("highlights", diagnosis.highlights);
}

static void Describe(const query::Comparison& comparison, Object& out) {
  out.Type("PassingRun", "The newest earlier run in which the test passed");
  out.Field("run", comparison.passing_run);
  out.Field("step", comparison.step, "If they part, all steps before this one are common");
  out.Field("latest_step", comparison.latest_step, "The first difference is no later than this");
  out.Field("call_here", comparison.call_here, "At `latest_step`, if either side stored it");
  out.Field("call_there", comparison.call_there);
  out.Field("diff_command", comparison.command);
}

static void Describe(const query::OtherFailure& other, Object& out) {
  out.Type("OtherFailure", "A test that failed besides the one explained");
  out.Field("run", other.run);
  out.Field("process", other.process);
  out.Field("test", other.test);
  out.Sparse("stack", other.stack, "For a child process");
}

void Describe(const query::DoctorAnswer& answer, Object& out) {
  out.Type("DoctorAnswer", "The explanation of a failure");
  out.Field("run", answer.run);
  out.Field("process", answer.process);
  out.Field("diagnosis", answer.diagnosis);
  out.Field("passing_run", answer.comparison);
  out.Sparse("finding", answer.finding, "What is known in place of a failure");
  out.Field("other_failures", answer.others);
  out.Field("other_failures_omitted", answer.others_not_listed);
  out.Sparse("origin", answer.origin, "Set if `last` is of another project or an older command");
  out.Field("rerecord_command", answer.rerecord_command);
  out.Field("next_commands", answer.next_commands, "The most useful first");
}

}  // namespace sensorium::json
