#include "query/format/json_parts.h"

#include "query/model/language/value_text.h"
#include "re2/re2.h"

namespace sensorium::query {
namespace {

using trace::Value;
using Kind = Value::Kind;
using Values = std::vector<Value>;

constexpr size_t kDigestDigitsShown = 8;

struct MapEntry {
  Value key;
  Value value;
};

void Describe(const MapEntry& entry, JsonObject& out) {
  out.Type("MapEntry", "An entry of a map");
  out.Field("key", entry.key);
  out.Field("value", entry.value);
}

std::optional<std::vector<MapEntry>> EntriesOf(const Values* parts) {
  if (parts == nullptr) return std::nullopt;
  std::vector<MapEntry> entries;
  for (size_t key = 0; key + 1 < parts->size(); key += 2) {
    entries.push_back({(*parts)[key], (*parts)[key + 1]});
  }
  return entries;
}

// Most readers hold numbers as doubles, and would silently round any other.
bool FitsADouble(const std::string& digits) {
  static const RE2 kSafe(
      R"(-?(\d|[1-9]\d{1,14}|(0|[1-9]\d*)\.\d+|\d(\.\d+)?[eE][-+]?([012]?\d?\d|30[0-7])))");
  return RE2::FullMatch(digits, kSafe);
}

std::optional<JsonScalar> ScalarOf(const Value& value) {
  if (value.withheld) return std::nullopt;
  if (value.kind == Kind::kBool) return JsonScalar{value.truth ? "true" : "false", false};
  if (value.kind == Kind::kNumber) return JsonScalar{value.text, !FitsADouble(value.text)};
  if (value.kind == Kind::kText || value.kind == Kind::kFormatted) return JsonScalar{value.text};
  return std::nullopt;
}

std::string DisplayOf(const Value& value, const lang::Language* language) {
  std::string text;
  if (language != nullptr) AppendValue(*language, value, Detail::kBrief, text);
  return text;
}

}  // namespace

static void Describe(const Truncation& truncation, JsonObject& out) {
  out.Type("Truncation", "That some calls were counted and not stored");
  out.Field("calls_not_stored", truncation.calls_elided);
  out.Field("limits", truncation.limits_hit, "The limits that were reached");
  out.Sparse("gaps_count_resumptions", truncation.gaps_count_resumptions,
             "Of coroutines, among their calls");
}

static void Describe(const trace::Interior& interior, JsonObject& out) {
  out.Type("Interior", "A place within an object that has an identity");
  out.Field("type", interior.type);
  out.Field("object_id", interior.oid);
  out.Field("offset", interior.offset, "In bytes");
}

static void Describe(const trace::LifeEnd& end, JsonObject& out) {
  out.Type("LifeEnd", "The call in which memory was freed or an object destroyed");
  out.Field("frame_id", end.frame_id);
  out.Field("function", end.function);
  out.Field("line", end.line);
  out.Sparse("with_frame", end.is_end_of_frame, "It was a variable of that call, which finished");
}

void Describe(const RunHeader& run, JsonObject& out) {
  out.output().language = run.language;
  out.Type("Run", "The trace that an answer is about");
  out.Field("id", run.id);
  out.Field("path", run.path);
  out.Field("lang", run.language != nullptr ? run.language->name() : "");
  out.Field("incomplete", run.incomplete, "The recording did not finish");
  out.Field("snapshot_of", run.snapshot_of, "The run of a program that was still running");
  out.Field("truncated", run.truncation);
  out.Sparse("parentage_assumed", run.parentage_assumed, "The trace is too old to record callers");
  out.Sparse("from_second_run", run.is_from_second_run,
             "values and times are from a second run with the same hashes");
  out.Sparse("nesting_is_doubtful", run.nesting_is_doubtful,
             "Calls ended out of order, as with fibers");
  out.Sparse("passed_over", run.passed_over, "Newer files that `last` could not read as traces");
  out.Field("later_command", run.later_command, "A command newer than `last` that left no trace");
}

void Describe(const Process& process, JsonObject& out) {
  out.Type("Process", "A recorded process and how it ended");
  out.Field("argv", process.argv);
  out.Field("exit_status", process.exit_status);
  out.Field("exit_signal", process.exit_signal);
  out.Field("exit_signal_name", process.signal_name);
  out.Field("exit_basis", process.exit_status_basis,
            "waited, or unwitnessed if nobody waited for it");
  out.Field("test", process.ctest_test, "The ctest test that it ran as");
  out.Field("test_verdict", process.ctest_verdict);
  out.Field("parent_run", process.parent_run);
  out.Field("mpi_rank", process.mpi_rank);
  out.Field("failed", process.failed);
}

static void Describe(const UnseenValue& unseen, JsonObject& out) {
  out.Type("UnseenValue",
           "A value that was not recorded whole, and by its type could have matched");
  out.Field("event_id", unseen.event_id);
  out.Field("function", unseen.qualname);
  out.Field("place", unseen.place);
  out.Field("reason", JsonChoice(unseen.reason));
}

void Describe(const Shortfall& shortfall, JsonObject& out) {
  out.Type("Shortfall", "Why finding nothing in this scope proves nothing");
  out.Field("unfinished", shortfall.unfinished, "The recording ended before the scope did");
  out.Field("calls_not_stored", shortfall.calls_left_out);
  out.Field("partial_rows", shortfall.partial_rows, "Rows stored without some of their values");
  out.Field("losses", shortfall.losses, "By name, what is in no count");
  out.Sparse("untraced", shortfall.untraced, "The test ran no traced code");
  out.Field("unseen_value", shortfall.unseen, "The first");
  out.Field("remedy", shortfall.remedy, "The command that records the scope whole");
  out.Field("remedy_for_one_function", shortfall.remedy_for_one_function,
            "If it is too large for that; put a name in place of FUNCTION");
}

void Describe(const CallTotals& totals, JsonObject& out) {
  out.Type("CallTotals", "How many calls were made, and how many of them stored");
  out.Field("calls", totals.calls);
  out.Field("stored", totals.stored);
}

void Describe(const Activation& call, JsonObject& out) {
  const trace::Frame& frame = call.frame;
  const trace::Payload none;
  const trace::Payload& result = call.result ? *call.result : none;
  out.Type("Call", "One call of a function");
  out.Field("frame_id", frame.id);
  out.Field("parent_frame_id", frame.parent_id);
  out.Field("function", call.qualname);
  out.Field("kind", frame.kind, "function, coroutine and so on");
  out.Field("thread_id", frame.thread_id);
  out.Field("depth", frame.depth);
  out.Field("call_event_id", frame.call_event_id);
  out.Field("return_event_id", frame.return_event_id);
  out.Field("last_event_id", call.last_event_id, "Before it ended, or the recording did");
  out.Field("call_line", call.call.call_line, "The line of the call in its caller");
  out.Field("arguments", call.call.bindings);
  out.Sparse("arguments_unread", call.call.bindings_unread, "Some or all were not read");
  out.Sparse("indirect", call.call.indirect, "Frames between it and its parent were not stored");
  out.Sparse("inherited", call.call.inherited, "It was open when the process was forked");
  out.Field("state", JsonChoice(call.state));
  out.Field("result", result.result);
  out.Sparse("out", result.bindings, "What changed behind its pointers and references");
  out.Field("unwound_by", frame.unwound_by);
  out.Sparse("thrown_in", call.thrown_in, "That was thrown in where it was suspended");
  out.Field("line_reached", call.line_reached, "If it did not return");
  out.Field("duration_ns", call.duration_ns);
}

void Describe(const trace::Code& code, JsonObject& out) {
  out.Type("Function", "A function of the program");
  out.Field("name", code.qualname);
  out.Field("file", code.file);
  out.Field("line", code.first_line);
}

void Describe(const trace::Task& task, JsonObject& out) {
  out.Type("Task", "A test case, or another language's task");
  out.Field("id", task.id);
  out.Field("name", task.name);
  out.Field("thread_id", task.thread_id);
  out.Field("is_test_case", task.is_test_case);
  out.Field("verdict", task.verdict, "Absent for a test case that never ended");
}

void Describe(const trace::Failure& failure, JsonObject& out) {
  out.Type("Failure", "A moment at which something failed");
  out.Field("kind", JsonChoice(failure.kind));
  out.Field("text", failure.text);
  out.Field("title", failure.title, "What the harness calls the block or the example that failed");
  out.Field("file", failure.file);
  out.Field("line", failure.line);
  out.Sparse("last_recorded_line", failure.line && failure.HasOnlyLastLine(), kLastRecordedLine);
  out.Field("task_id", failure.task_id);
  out.Field("thread_id", failure.thread_id);
  out.Field("frame_id", failure.frame_id, "The innermost open frame");
  out.Field("after_event_id", failure.after_event_id);
}

void Describe(const Value& value, JsonObject& out) {
  const auto parts_if = [&value](Kind kind) {
    return value.kind == kind && value.has_parts && !value.withheld ? &value.parts : nullptr;
  };
  out.Type("Value", "A captured value");
  out.Sparse("name", value.name, "Of the argument, field or place that held it");
  out.Field("kind", JsonChoice(value.kind));
  out.Field("display", DisplayOf(value, out.output().language), "As a row of text shows it");
  out.Field("value", ScalarOf(value),
            "A number that is not finite, or an integer of over 15 digits, is a string");
  out.Sparse("type", value.type);
  out.Sparse("label", value.withheld ? "" : value.label, "A number's enumerator or unit");
  out.Field("object_id", value.oid);
  out.Field("inside", value.inside, "Where the pointer points");
  out.Field("length", value.length, "The true length, however much was captured");
  out.Field("fields", parts_if(Kind::kObject));
  out.Field("elements", parts_if(Kind::kSequence), "The first few");
  out.Field("entries", EntriesOf(parts_if(Kind::kMap)), "The first few");
  out.Sparse("clipped", value.clipped, "Only part of its text, fields or elements was captured");
  out.Sparse("guessed", value.guessed,
             "Its length, its union's member or its being an output rests on names alone");
  out.Sparse("escaped", value.escaped, R"(It was not UTF-8, so `value` spells \xNN and \\)");
  out.Sparse("freed", value.freed, "It lay in freed memory, whose bytes are left out");
  out.Sparse("destroyed", value.destroyed, "Its destructor had run, or its frame had finished");
  out.Field("ended", value.ended, "Where it was freed or destroyed");
  out.Sparse("redacted", value.withheld, "It was withheld for its name");
  out.Sparse("digest", value.withheld ? value.text.substr(0, kDigestDigitsShown) : "",
             "Equal for equal withheld values");
}

void Describe(const trace::Exception& exception, JsonObject& out) {
  out.Type("Exception", "What was raised, or another way in which a frame was left");
  out.Sparse("kind", exception.kind, "throw, signal, longjmp and so on");
  out.Field("type", exception.type);
  out.Field("message", exception.message, "Absent if it could not be read");
  out.Sparse("clipped", exception.clipped);
  out.Sparse("escaped", exception.escaped, "As for a Value");
  out.Field("serial", exception.serial, "The same for each raise and catch of one object");
  out.Field("cause", exception.cause, "The serial of the exception that led to a fatal ending");
  out.Field("signal", exception.signal);
  out.Sparse("location", exception.location);
}

void Describe(const NamedEvent& named, JsonObject& out) {
  const trace::Event& event = named.event;
  out.Type("Event", "One row of a trace");
  out.Field("id", event.id);
  out.Field("kind", JsonChoice(event.kind));
  out.Field("function", named.qualname);
  out.Field("line", event.line);
  out.Field("frame_id", event.frame_id);
  out.Field("thread_id", event.thread_id);
  out.Field("task_id", event.task_id);
  out.Field("time_ns", event.payload.untimed ? nullptr : &event.ts_ns, "By the trace's own clock");
  AddPayload(event, out);
}

void AddPayload(const trace::Event& event, JsonObject& out) {
  const trace::Payload& payload = event.payload;
  const bool is_call = event.kind == trace::EventKind::kCall;
  out.Field("arguments", is_call ? &payload.bindings : nullptr);
  out.Sparse("values_unread", payload.bindings_unread, "Some arguments or locals were not read");
  out.Field("result", payload.result);
  out.Field("out", is_call || payload.bindings.empty() ? nullptr : &payload.bindings,
            "What changed behind pointers and references");
  out.Sparse("writes", payload.deltas, "What a statement wrote");
  out.Field("condition", payload.condition, "How a condition came out");
  out.Field("condition_text", payload.condition_text ? &payload.condition_text->text : nullptr);
  out.Sparse("operands", payload.operands, "What a condition read");
  out.Sparse("unbound", payload.unbound, "Names that left scope");
  out.Sparse("after_gap", payload.after_gap, "Earlier statements of its frame were not stored");
  out.Field("exception", payload.exception);
  out.Sparse("how", payload.how, "How it was raised or handled");
  out.Sparse("awaiting", payload.awaiting);
}

static void Describe(const lang::Place& place, JsonObject& out) {
  out.Type("Place", "An event or a frame, and where it is in the source");
  out.Field("event_id", place.event_id);
  out.Field("frame_id", place.frame_id);
  out.Field("function", place.qualname);
  out.Field("line", place.line);
  out.Sparse("how", place.how, "What became of the error there");
}

void Describe(const lang::Raise& raise, JsonObject& out) {
  const lang::Verdict& verdict = raise.verdict;
  out.Type("Raise", "An exception, fatal ending or error value, and what became of it");
  out.Field("origin", NamedEvent{raise.origin, raise.qualname});
  out.Field("route", raise.route, "The callers that passed it on");
  out.Field("disposition", JsonChoice(verdict.disposition));
  out.Sparse("reason", verdict.reason, "A word or two, the same for every verdict of its kind");
  out.Field("at", verdict.at, "The handler, or wherever else its story ends");
  out.Field("evidence", verdict.evidence);
  out.Field("successor", verdict.successor, "What was thrown in its place");
  out.Field("expected", verdict.is_expected, "The test itself asked for it");
  out.Field("reported_after_event_id", verdict.reported_after, "A failed assertion about it");
}

void Describe(const RaiseGroup& shape, JsonObject& out) {
  out.Type("RaiseGroup", "Raises that tell the same story");
  out.Field("first", shape.first);
  out.Field("first_run", shape.first_run);
  out.Field("other_thread", shape.other_thread, kOtherThread);
  out.Field("count", shape.count);
  out.Field("event_ids", shape.origin_ids, "Of the first few");
  out.Field("processes", shape.runs.size());
  out.Field("distinct_origins", shape.origins.size());
  out.Field("distinct_messages", shape.messages.size());
  out.Field("distinct_routes", shape.routes.size());
  out.Field("details_vary", shape.details.size() > 1);
}

void AddAskedRuns(const AskedRuns& asked, JsonObject& out) {
  out.Field("invocation", asked.invocation);
  out.Field("runs", asked.runs);
  out.Field("refused", asked.refusal, kRefusal);
}

void Describe(const FailedTest& test, JsonObject& out) {
  out.Type("FailedTest", "A test that failed; or the process, for what failed outside any");
  out.Field("name", test.task ? test.task->name : test.name);
  out.Field("task", test.task);
  out.Field("frame_id", test.frame_id, "Where a test is a frame and no task");
  out.Field("failure", test.failure, "What ended it, or else its first failed assertion");
  out.Field("other_failures", test.others);
}

static void Describe(const Repetition& repetition, JsonObject& out) {
  out.Type("Repetition",
           "The row stands for several calls that are alike; `frame` of their caller lists each");
  out.Field("times", repetition.times);
  out.Field("period", repetition.period, "So many neighbouring calls took turns");
  out.Field("last_frame_id", repetition.last_frame_id);
}

void Describe(const Hidden& hidden, JsonObject& out) {
  out.Type("Hidden", "What the depth or the limit kept out of sight");
  out.Field("subtrees", hidden.subtrees);
  out.Field("gaps", hidden.gaps);
  out.Field("is_lower_bound", hidden.is_lower_bound);
  out.Field("first_frame_id", hidden.first_root, "Its subtree holds the first of them");
}

void Describe(const TreeRow& row, JsonObject& out) {
  const auto* gap = std::get_if<Gap>(&row.content);
  out.Type("TreeRow", "A call, a gap, a failed assertion or a call without a frame");
  out.Field("level", row.level, "A row lies under the nearest earlier one of a lower level");
  out.Field("call", std::get_if<Activation>(&row.content));
  out.Field("calls_not_stored", gap != nullptr ? &gap->calls : nullptr);
  out.Field("failure", std::get_if<trace::Failure>(&row.content));
  out.Field("unframed_call", std::get_if<UnframedCall>(&row.content));
  out.Field("caller", row.caller, "If that is not the row above it");
  out.Field("enters_task", row.enters_task);
  out.Field("repetition", row.repetition);
}

static void Describe(const SkippedStatement& statement, JsonObject& out) {
  out.Type("SkippedStatement", "A statement with no rows inside it");
  out.Field("function", statement.qualname);
  out.Field("line", statement.line);
  out.Field("reason", statement.reason);
}

void Describe(const LineGaps& gaps, JsonObject& out) {
  out.Type("LineGaps", "What the LINE rows of focused functions do not show");
  out.Field("unstored_rows", gaps.unstored_rows, "Over the whole run");
  out.Field("remedy", gaps.remedy, "Stores them");
  out.Sparse("skipped", gaps.skipped);
  out.Field("window", gaps.window);
  out.Field("only_case", gaps.only_case);
}

}  // namespace sensorium::query
