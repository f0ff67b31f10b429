#include "query/commands/tree/tree.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const TreeSection& section, JsonObject& out) {
  out.Type("TreeSection", "The calls of a task, or of a thread outside any");
  out.Field("kind", JsonChoice(section.heading));
  out.Field("task", section.task.id != 0 ? &section.task : nullptr);
  out.Sparse("thread", section.thread_name);
  out.Field("started_by", section.started_by);
  out.Field("calls", section.calls);
  out.Field("rows", section.rows);
  out.Field("hidden", section.hidden);
}

static void Describe(const OmittedSections& omitted, JsonObject& out) {
  out.Type("OmittedSections", "The sections that the limit left no room for");
  out.Field("tasks", omitted.tasks);
  out.Field("failed_tasks", omitted.failed_tasks);
  out.Field("threads", omitted.threads);
  out.Field("continuation", omitted.continuation, kContinuation);
}

void Describe(const TreeAnswer& answer, JsonObject& out) {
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

}  // namespace sensorium::query
