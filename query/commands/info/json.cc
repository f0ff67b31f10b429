#include "query/commands/info/info.h"

#include "query/base/list.h"
#include "query/format/json_parts.h"
#include "query/trace/stored_meta.h"

namespace sensorium::query {

static void Describe(const ThreadFingerprint& thread, JsonObject& out) {
  out.Type("Fingerprint", "A hash of what one thread called");
  out.Field("thread_id", thread.thread_id);
  out.Field("thread", thread.name);
  out.Field("hash", thread.hash);
  out.Field("events", thread.events);
}

static void Describe(const FailureSummary& failure, JsonObject& out) {
  out.Type("FailureSummary", "A failure, in brief");
  out.Field("kind", failure.kind);
  out.Field("task", failure.task);
  out.Field("frame", failure.frame, "Its id and function");
  out.Field("file", failure.file);
  out.Field("line", failure.line);
  out.Sparse("last_recorded_line", failure.line && failure.has_only_last_line, kLastRecordedLine);
  out.Field("text", failure.text);
}

static void Describe(const FunctionCalls& calls, JsonObject& out) {
  out.Type("FunctionCalls", "How often a function was called");
  out.Field("function", calls.code);
  Describe(calls.totals, out);
}

static void Describe(const FocusCount& count, JsonObject& out) {
  out.Type("FocusCount", "How many statements a focused function completed");
  out.Field("function", count.code);
  out.Field("statements", count.statements);
  out.Field("stored", count.stored);
}

void Describe(const InfoAnswer& answer, JsonObject& out) {
  const JsonNode none;  // For the schema.
  const JsonNode& stored = answer.details.stored ? *answer.details.stored : none;
  const auto& variables = answer.details.stamp().env;
  out.Type("InfoAnswer", "A run as a whole");
  out.Field("run", answer.run);
  out.Field<Process>("process", answer.meta);
  out.Field("uncaught", answer.meta.Uncaught());
  out.Field("events", answer.events);
  out.Field("events_by_kind", CountsByName(answer.events_by_kind));
  out.Field("unframed_calls", answer.unframed_calls);
  out.Field("fingerprints", answer.fingerprints);
  out.Field("tasks", answer.tasks);
  out.Field("failures", answer.failures, "The first few");
  out.Field("failure_count", answer.failure_count);
  out.Field("hot_functions", answer.hot_functions);
  out.Field("focus_counts", answer.focus_counts);
  out.Field("redaction", trace::ShownRedaction(stored), "Empty if the rule never ran");
  out.Field("redacted_variables",
            variables.is_recorded ? std::optional(KeysOf(variables)) : std::nullopt);
  out.Field("key_is_exposed", answer.key_is_exposed, "Others may read the store's redaction key");
  out.Field("meta", trace::ShownOtherKeys(stored),
            "The trace's other keys, as its format defines them");
}

}  // namespace sensorium::query
