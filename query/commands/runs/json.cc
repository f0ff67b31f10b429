#include "query/commands/runs/runs.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const Refocus& refocus, JsonObject& out) {
  out.Type("RerunSummary", "How a rerun compared with the run that it repeated");
  out.Field("original", refocus.original);
  out.Field("verdict", refocus.verdict);
  out.Field("licence", refocus.licence);
  out.Field("points", refocus.points, "Checks that agreed, or grounds for withholding");
}

static void Describe(const RunEntry& entry, JsonObject& out) {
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

static void Describe(const RunGroup& group, JsonObject& out) {
  out.Type("RunGroup", "The traces of one invocation, or a lone trace");
  out.Field("invocation", group.invocation);
  out.Sparse("command", group.command);
  out.Field("ending", group.ending, "Of that command");
  out.Field("runs", group.entries);
  out.Field("omitted", group.omitted);
  out.Field("omitted_failures", group.omitted_failures);
}

void Describe(const RunsAnswer& answer, JsonObject& out) {
  out.Type("RunsAnswer", "The recorded runs");
  out.Field("traces_in_store", answer.traces_in_store);
  out.Field("groups", answer.groups);
  out.Sparse("unabridged_command", answer.unabridged, "Lists the runs that a group omits");
}

}  // namespace sensorium::query
