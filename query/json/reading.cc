// The answers that show what a run did.

#include <algorithm>
#include <variant>

#include "query/commands/frame.h"
#include "query/commands/grep.h"
#include "query/commands/info.h"
#include "query/commands/runs.h"
#include "query/commands/tree.h"
#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {
namespace {

// The environment's values and whole digests are never shown, and the other two are only bulk.
std::map<std::string, trace::Meta> ShownKeys(const trace::Meta& meta,
                                             const std::vector<std::string>& hidden) {
  std::map<std::string, trace::Meta> keys;
  for (const auto& [key, value] : meta.Members()) {
    if (std::ranges::count(hidden, key) == 0) keys.emplace(key, value);
  }
  return keys;
}

std::optional<std::vector<std::string>> NamesIn(const trace::Meta& object) {
  if (!object.IsObject()) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [name, value] : object.Members()) names.push_back(name);
  return names;
}

}  // namespace

static void Describe(const query::Refocus& refocus, Object& out) {
  out.Type("RerunSummary", "How a rerun compared with the run that it repeated");
  out.Field("original", refocus.original);
  out.Field("verdict", refocus.verdict);
  out.Field("licence", refocus.licence);
  out.Field("points", refocus.points, "Checks that agreed, or grounds for withholding");
}

static void Describe(const query::RunEntry& entry, Object& out) {
  const bool is_read = !entry.problem;
  out.Type("RunEntry", "One trace of the store");
  out.Field("id", entry.id);
  out.Field("problem", entry.problem, "Why it cannot be read");
  out.Field("process", is_read ? &entry.process : nullptr);
  out.Field("subject", entry.subject, "What it ran, where its command says little");
  out.Field("events", is_read ? &entry.events : nullptr);
  out.Field("incomplete", is_read ? &entry.incomplete : nullptr);
  out.Field("snapshot_of", entry.snapshot_of, "The run of a program that was still running");
  out.Field("refocus", entry.refocus);
}

static void Describe(const query::RunGroup& group, Object& out) {
  out.Type("RunGroup", "The traces of one invocation, or a lone trace");
  out.Field("invocation", group.invocation);
  out.Sparse("command", group.command);
  out.Field("ending", group.ending, "Of that command");
  out.Field("runs", group.entries);
  out.Field("omitted", group.omitted);
  out.Field("omitted_failures", group.omitted_failures);
}

void Describe(const query::RunsAnswer& answer, Object& out) {
  out.Type("RunsAnswer", "The recorded runs");
  out.Field("traces_in_store", answer.traces_in_store);
  out.Field("groups", answer.groups);
  out.Sparse("unabridged_command", answer.unabridged, "Lists the runs that a group omits");
}

static void Describe(const query::ThreadFingerprint& thread, Object& out) {
  out.Type("Fingerprint", "A hash of what one thread called");
  out.Field("thread_id", thread.thread_id);
  out.Field("thread", thread.name);
  out.Field("hash", thread.hash);
  out.Field("events", thread.events);
}

static void Describe(const query::FailureSummary& failure, Object& out) {
  out.Type("FailureSummary", "A failure, in brief");
  out.Field("kind", failure.kind);
  out.Field("task", failure.task);
  out.Field("frame", failure.frame, "Its id and function");
  out.Field("file", failure.file);
  out.Field("line", failure.line);
  out.Field("text", failure.text);
}

static void Describe(const query::FunctionCalls& calls, Object& out) {
  out.Type("FunctionCalls", "How often a function was called");
  out.Field("function", calls.code);
  Describe(calls.totals, out);
}

static void Describe(const query::FocusCount& count, Object& out) {
  out.Type("FocusCount", "How many statements a focused function completed");
  out.Field("function", count.code);
  out.Field("statements", count.statements);
  out.Field("stored", count.stored);
}

void Describe(const query::InfoAnswer& answer, Object& out) {
  const trace::Meta& meta = answer.meta;
  out.Type("InfoAnswer", "A run as a whole");
  out.Field("run", answer.run);
  out.Field("process", answer.process);
  out.Field("uncaught", query::UncaughtOf(meta));
  out.Field("events", answer.events);
  out.Field("events_by_kind", Tally(trace::kEventKindNames, answer.events_by_kind));
  out.Field("unframed_calls", answer.unframed_calls);
  out.Field("fingerprints", answer.fingerprints);
  out.Field("tasks", answer.tasks);
  out.Field("failures", answer.failures, "The first few");
  out.Field("failure_count", answer.failure_count);
  out.Field("hot_functions", answer.hot_functions);
  out.Field("focus_counts", answer.focus_counts);
  out.Field("redaction", ShownKeys(meta["redaction"], {"env"}), "Empty if the rule never ran");
  out.Field("redacted_variables", NamesIn(meta["redaction"]["env"]));
  out.Field("key_is_exposed", answer.key_is_exposed, "Others may read the store's redaction key");
  out.Field("meta",
            ShownKeys(meta, {"env", "fields_used", "overloaded", "redaction", "signatures", "sites",
                             "source_hashes"}),
            "The trace's other keys, as its format defines them");
}

static void Describe(const query::Repetition& repetition, Object& out) {
  out.Type("Repetition",
           "The row stands for several calls that are alike; `frame` of their caller lists each");
  out.Field("times", repetition.times);
  out.Field("period", repetition.period, "So many neighbouring calls took turns");
  out.Field("last_frame_id", repetition.last_frame_id);
}

static void Describe(const query::TreeRow& row, Object& out) {
  const auto* gap = std::get_if<query::Gap>(&row.content);
  const auto* unframed = std::get_if<query::UnframedCall>(&row.content);
  out.Type("TreeRow", "A call, a gap, a failed assertion or a call without a frame");
  out.Field("level", row.level, "A row lies under the nearest earlier one of a lower level");
  out.Field("call", std::get_if<query::Activation>(&row.content));
  out.Field("calls_not_stored", gap != nullptr ? &gap->calls : nullptr);
  out.Field("failure", std::get_if<trace::Failure>(&row.content));
  out.Field("unframed_call", unframed != nullptr
                                 ? std::optional(NamedEvent{unframed->event, unframed->qualname})
                                 : std::nullopt);
  out.Field("caller", row.caller, "If that is not the row above it");
  out.Field("enters_task", row.enters_task);
  out.Field("repetition", row.repetition);
}

static void Describe(const query::Hidden& hidden, Object& out) {
  out.Type("Hidden", "What the depth or the limit kept out of sight");
  out.Field("subtrees", hidden.subtrees);
  out.Field("gaps", hidden.gaps);
  out.Field("is_lower_bound", hidden.is_lower_bound);
  out.Field("first_frame_id", hidden.first_root, "Its subtree holds the first of them");
}

static void Describe(const query::TreeSection& section, Object& out) {
  out.Type("TreeSection", "The calls of a task, or of a thread outside any");
  out.Field("kind", Choice(section.heading,
                           {"whole", "outside_tasks", "task", "thread", "thread_during_task"}));
  out.Field("task", section.task.id != 0 ? &section.task : nullptr);
  out.Sparse("thread", section.thread_name);
  out.Field("started_by", section.started_by);
  out.Field("calls", section.calls);
  out.Field("rows", section.rows);
  out.Field("hidden", section.hidden);
}

static void Describe(const query::OmittedSections& omitted, Object& out) {
  out.Type("OmittedSections", "The sections that the limit left no room for");
  out.Field("tasks", omitted.tasks);
  out.Field("failed_tasks", omitted.failed_tasks);
  out.Field("threads", omitted.threads);
  out.Field("continuation", omitted.continuation, kContinuation);
}

void Describe(const query::TreeAnswer& answer, Object& out) {
  out.Type("TreeAnswer", "Calls in order");
  out.Field("run", answer.run);
  out.Field("not_found", answer.not_found);
  out.Field("shortfall", answer.shortfall);
  out.Field("ancestors_omitted", answer.ancestors_omitted);
  out.Field("sections", answer.sections);
  out.Field("hidden", answer.hidden);
  out.Field("omitted_sections", answer.omitted);
  out.Field("continuation", answer.continuation, kContinuation);
  out.Field("failed_task_command", answer.failed_task_command, "Shows a failed task in full");
}

static void Describe(const query::FailureSnapshot& snapshot, Object& out) {
  out.Type("FailureSnapshot", "A frame as it stood when something failed beneath it");
  out.Field("kind", snapshot.kind);
  out.Field("line", snapshot.line);
  out.Field("arguments", snapshot.arguments);
}

static void Describe(const query::FrameDetail& frame, Object& out) {
  std::vector<NamedEvent> timeline;
  for (const trace::Event& event : frame.timeline) timeline.push_back({event, frame.code.qualname});
  out.Type("FrameDetail", "One call in full");
  out.Field("call", frame.activation);
  out.Field("function", frame.code);
  out.Field("task", frame.task);
  out.Field("thread", frame.thread_name, "Unless it is the main one");
  out.Field("caller", frame.caller ? frame.caller : frame.frameless_caller);
  out.Field("has_lines", frame.has_lines, "Its statements were recorded");
  out.Field("focus_command", frame.focus_command, "Records its statements");
  out.Field("timeline", timeline);
  out.Field("timeline_omitted", frame.timeline_omitted);
  out.Sparse("timeline_continuation", frame.timeline_continuation, kContinuation);
  out.Field("is_focused", frame.is_focused);
  out.Field("line_gaps", frame.line_gaps);
  out.Field("at_failures", frame.snapshots);
  out.Field("children", frame.children);
  out.Field("hidden_children", frame.hidden_children);
  out.Sparse("continuation", frame.continuation, kContinuation);
}

void Describe(const query::FrameAnswer& answer, Object& out) {
  out.Type("FrameAnswer", "One call");
  out.Field("run", answer.run);
  out.Field("frame", answer.detail);
  out.Field("nth", answer.activations ? &answer.nth : nullptr, "Among its function's stored calls");
  out.Field("totals", answer.activations, "Of its function");
  out.Sparse("not_found", answer.not_found);
  out.Field("shortfall", answer.shortfall);
  out.Field("unframed_command", answer.unframed_command, "Shows calls that have no frame");
}

static void Describe(const query::GrepMatch& match, Object& out) {
  out.Type("Match", "An event whose row holds the text");
  Describe(NamedEvent{match.event, match.qualname}, out);
  out.Field("other_thread", match.other_thread, "If it is not the thread of the task asked for");
}

void Describe(const query::GrepAnswer& answer, Object& out) {
  out.Type("GrepAnswer", "The events whose rows hold a text");
  out.Field("run", answer.run);
  out.Field("events", answer.page);
  out.Field("matches", answer.matches, "In the whole scope");
  out.Field("scanned", answer.scanned);
  out.Field("removed_by_fn", answer.removed_by_function);
  out.Field("continuation", answer.continuation, kContinuation);
  out.Field("shortfall", answer.shortfall);
  out.Field("line_gaps", answer.line_gaps);
  out.Field("needs_focus", answer.needs_focus, "LINE rows were asked of a trace that has none");
  out.Field("focus_command", answer.focus_command);
}

}  // namespace sensorium::json
