#include "query/commands/why/why.h"
#include "query/format/json_parts.h"
#include "query/format/value_path.h"

namespace sensorium::query {

static void Describe(const DerivedStep& step, JsonObject& out) {
  out.Type("WhyStep", "A value and its source; the deeper steps after it went into it");
  out.Field("level", step.level);
  AddValueStep(step, out);
  out.Sparse("file", step.file);
  out.Sparse("unexplored", step.unexplored, "Sources beyond --limit");
}

static void Describe(const ValueStep& step, JsonObject& out) {
  out.Type("Evaluation", "One evaluation of a condition");
  AddValueStep(step, out);
}

static void Describe(const LineCondition& condition, JsonObject& out) {
  out.Type("LineCondition", "A condition or a switch that has a say in whether a line runs");
  out.Field("line", condition.line);
  out.Field("source", condition.source, "That line of the file");
  out.Sparse("switch", condition.is_switch, "It counts as true when it goes to the case concerned");
  out.Field("needed", condition.needed, "The outcome that leads to the line");
  out.Field("was_true", condition.was_true, "At some time");
  out.Field("was_false", condition.was_false);
  out.Field("jump_line", condition.jump_line,
            "Of the jump past the line that the other outcome leads to");
  out.Field("evaluation", condition.evaluation,
            "The last before the line ran, or else the nearest");
}

static void Describe(const LineReasons& reasons, JsonObject& out) {
  out.Type("LineReasons", "Whether a line ran, and why");
  out.Field("verdict", JsonChoice(reasons.verdict), "`allowed`: by its conditions, with no row");
  out.Field("file", reasons.file);
  out.Field("line", reasons.line);
  out.Sparse("function", reasons.function);
  out.Field("runs", reasons.runs, "That were stored");
  out.Field("last_run", reasons.last_run, "Its event");
  out.Field("conditions", reasons.conditions, "Outermost first");
}

void Describe(const WhyAnswer& answer, JsonObject& out) {
  out.Type("WhyAnswer", "What produced a value");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("not_found", answer.not_found);
  out.Field("steps", answer.derivation.steps);
  out.Field("line", answer.line, "For --line");
  out.Field("focus", answer.focus);
  out.Field("whole_recording", answer.whole_recording, "Stores the rows that it stopped at");
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::query
