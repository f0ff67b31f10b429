#include "query/commands/why/why.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const WhyStep& step, JsonObject& out) {
  out.Type("WhyStep", "A value and its source; the deeper steps after it went into it");
  out.Field("level", step.level);
  out.Field("place", step.place);
  out.Field("value", step.value);
  out.Field("kind", JsonChoice(step.kind));
  out.Field("event",
            step.event ? std::optional(NamedEvent{*step.event, step.qualname}) : std::nullopt);
  out.Field("line", step.line, "Of a return statement, or of a call in its caller");
  out.Sparse("notes", step.notes);
  out.Sparse("unexplored", step.unexplored, "Sources beyond --limit");
}

void Describe(const WhyAnswer& answer, JsonObject& out) {
  out.Type("WhyAnswer", "What produced a value");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("not_found", answer.not_found);
  out.Field("steps", answer.derivation.steps);
  out.Field("focus", answer.focus);
  out.Field("whole_recording", answer.whole_recording, "Stores the rows that it stopped at");
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::query
