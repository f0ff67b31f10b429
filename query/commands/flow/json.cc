#include "query/commands/flow/flow.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const SightingGap& gap, JsonObject& out) {
  out.Type("SightingGap", "The stretch between two sightings at one address");
  out.Field("kind", JsonChoice(gap.kind));
  out.Field("from_event", gap.from_event);
  out.Field("to_event", gap.to_event);
  out.Sparse("witness", gap.witness, "The event that shows it, or the frame that spans it");
  out.Sparse("name", gap.name, "Of the other type, or of the variable that held the object");
}

static void Describe(const Sighting& sighting, JsonObject& out) {
  out.Type("Sighting", "An event that captured the value or the object");
  out.Field("event", NamedEvent{sighting.event, sighting.qualname});
  out.Field("other_thread", sighting.other_thread, kOtherThread);
  out.Field("labels", sighting.labels, "Where in the event");
  out.Sparse("milestone", sighting.milestone, "What the call does to the object");
  out.Sparse("use_after_destroy", sighting.is_use_after_destroy);
  out.Field("gap", sighting.gap, "Since the sighting before");
}

static void Describe(const Sightings& sightings, JsonObject& out) {
  out.Type("Sightings", "Counts are over the whole scope");
  out.Field("rows", sightings.rows);
  out.Field("events", sightings.events);
  out.Field("captures", sightings.captures);
  out.Sparse("events_before", sightings.events_before, "Left out by --after");
  out.Field("events_searched", sightings.events_searched);
  out.Field("captures_searched", sightings.captures_searched);
  out.Field("captures_truncated", sightings.captures_truncated);
}

static void Describe(const Continuity& continuity, JsonObject& out) {
  out.Type("Continuity", "Whether all the sightings are of one object");
  out.Field("exact", continuity.IsExact());
  out.Field("basis", JsonChoice(continuity.basis));
  out.Field("constructed_event", continuity.constructed_event);
  out.Field("destroyed_event", continuity.destroyed_event);
  out.Field("uses_after_destroy", continuity.uses_after_destroy);
  out.Field("gaps", CountsByName(continuity.gaps_by_kind));
  out.Sparse("unwitnessed", continuity.unwitnessed, "The first few");
  out.Sparse("allocator_may_reuse", continuity.allocator_may_reuse,
             "So a constructor is no proof of a new object");
}

static void Describe(const ObjectOrigin& origin, JsonObject& out) {
  out.Type("ObjectOrigin", "The capture that --object named");
  out.Field("object", origin.object);
  out.Sparse("event", origin.event_id);
  out.Sparse("calls", origin.calls, "Of the function named");
  out.Sparse("other_calls", origin.other_calls);
  out.Sparse("not_found", origin.not_found);
  out.Field("shortfall", origin.shortfall);
}

void Describe(const FlowAnswer& answer, JsonObject& out) {
  out.Type("FlowAnswer", "Where a value or an object was seen");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("subject", answer.subject);
  out.Field("origin", answer.origin);
  out.Field("sightings", answer.sightings);
  out.Field("continuity", answer.continuity);
  out.Field("has_line_events", answer.has_line_events);
  out.Field("shortfall", answer.shortfall);
  out.Field("line_gaps", answer.line_gaps);
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::query
