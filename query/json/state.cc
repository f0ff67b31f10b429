// The answers of `watch`, `flow` and `why`.

#include <array>

#include "query/commands/flow.h"
#include "query/commands/watch.h"
#include "query/commands/why.h"
#include "query/json/answers.h"
#include "query/json/parts.h"

namespace sensorium::json {
namespace {

constexpr char kOtherThread[] = "If it is not the thread of the task asked for";
constexpr char kRefusal[] = "Why nothing was checked";

// Each in the order of its enum.
constexpr auto kAbsences = std::to_array<std::string_view>(
    {"not_in_scope", "only_at_return", "no_result", "no_such_field", "beyond_capture", "not_read",
     "uninitialised", "redacted", "object", "container", "truncated", "no_length",
     "sample_undecided", "sign_unknown", "several_enumerators", "pointer"});
constexpr auto kGapKinds =
    std::to_array<std::string_view>({"address_reused", "new_object", "spanned", "unwitnessed"});
constexpr auto kBases =
    std::to_array<std::string_view>({"serial", "lifetime", "address", "address_across_gap"});
constexpr auto kStepKinds = std::to_array<std::string_view>(
    {"written", "written_in_part", "found_changed", "already_so", "argument", "result",
     "changed_by_call", "repeat", "no_source"});

}  // namespace

static void Describe(const query::SkippedStatement& statement, Object& out) {
  out.Type("SkippedStatement", "A statement with no rows inside it");
  out.Field("function", statement.qualname);
  out.Field("line", statement.line);
  out.Field("reason", statement.reason);
}

void Describe(const query::LineGaps& gaps, Object& out) {
  out.Type("LineGaps", "What the LINE rows of focused functions do not show");
  out.Field("unstored_rows", gaps.unstored_rows, "Over the whole run");
  out.Field("remedy", gaps.remedy, "Stores them");
  out.Sparse("skipped", gaps.skipped);
  out.Field("window", gaps.window);
}

static void Describe(const query::FocusRemedy& remedy, Object& out) {
  out.Type("FocusRemedy", "How to record the statements of functions that have no LINE rows");
  out.Field("specs", remedy.specs);
  out.Field("refocus", remedy.refocus);
  out.Field("rerecord", remedy.rerecord);
}

static void Describe(const query::WatchedSite& site, Object& out) {
  out.Type("WatchedSite", "An event at which a predicate was tried");
  out.Field("event", NamedEvent{site.event, site.qualname});
  out.Field("other_thread", site.other_thread, kOtherThread);
  out.Field("state", site.state, "Each name of the predicate");
  out.Sparse("note", site.note, "A near miss's margin, or an error");
}

static void Describe(const query::AbsenceCount& count, Object& out) {
  out.Type("NotCaptured", "Sites at which a name had no value to compare");
  out.Field("name", count.name);
  out.Field("reason", Choice(count.absence, kAbsences));
  out.Field("sites", count.sites);
}

static void Describe(const query::WatchFindings& findings, Object& out) {
  out.Type("WatchFindings", "What a predicate came to; sites = evaluated + not_captured + errors");
  out.Field("sites", findings.sites);
  out.Field("evaluated", findings.evaluated);
  out.Field("hits", findings.hits);
  out.Field("not_captured", findings.not_captured);
  out.Field("errors", findings.errors);
  out.Sparse("sites_before", findings.sites_before, "Left out by --after");
  out.Sparse("unframed_calls", findings.unframed_calls);
  out.Field("never_recorded", findings.never_recorded);
  out.Field("hit_sites", findings.page);
  out.Field("absences", findings.absences);
  out.Field("first_errors", findings.first_errors);
  out.Field("near_misses", findings.near_misses, "Nearest first");
}

void Describe(const query::WatchAnswer& answer, Object& out) {
  out.Type("WatchAnswer", "Where a predicate held");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("recorded_site_count", answer.recorded_site_count);
  out.Sparse("recorded_sites", answer.recorded_sites,
             "If --at selected nothing, some that it could");
  out.Field("findings", answer.findings);
  out.Field("shortfall", answer.shortfall);
  out.Field("line_gaps", answer.line_gaps);
  out.Field("focus", answer.focus);
  out.Field("continuation", answer.continuation ? answer.continuation : answer.more_near_misses,
            kContinuation);
}

static void Describe(const query::SightingGap& gap, Object& out) {
  out.Type("SightingGap", "The stretch between two sightings at one address");
  out.Field("kind", Choice(gap.kind, kGapKinds));
  out.Field("from_event", gap.from_event);
  out.Field("to_event", gap.to_event);
  out.Sparse("witness", gap.witness, "The event that shows it, or the frame that spans it");
  out.Sparse("name", gap.name, "Of the other type, or of the variable that held the object");
}

static void Describe(const query::Sighting& sighting, Object& out) {
  out.Type("Sighting", "An event that captured the value or the object");
  out.Field("event", NamedEvent{sighting.event, sighting.qualname});
  out.Field("other_thread", sighting.other_thread, kOtherThread);
  out.Field("labels", sighting.labels, "Where in the event");
  out.Sparse("milestone", sighting.milestone, "What the call does to the object");
  out.Sparse("use_after_destroy", sighting.is_use_after_destroy);
  out.Field("gap", sighting.gap, "Since the sighting before");
}

static void Describe(const query::Sightings& sightings, Object& out) {
  out.Type("Sightings", "Counts are over the whole scope");
  out.Field("rows", sightings.page);
  out.Field("events", sightings.events);
  out.Field("captures", sightings.captures);
  out.Sparse("events_before", sightings.events_before, "Left out by --after");
  out.Field("events_searched", sightings.events_searched);
  out.Field("captures_searched", sightings.captures_searched);
  out.Field("captures_truncated", sightings.captures_truncated);
}

static void Describe(const query::Continuity& continuity, Object& out) {
  out.Type("Continuity", "Whether all the sightings are of one object");
  out.Field("exact", continuity.IsExact());
  out.Field("basis", Choice(continuity.basis, kBases));
  out.Field("constructed_event", continuity.constructed_event);
  out.Field("destroyed_event", continuity.destroyed_event);
  out.Field("uses_after_destroy", continuity.uses_after_destroy);
  out.Field("gaps", Tally(kGapKinds, continuity.gaps_by_kind));
  out.Sparse("unwitnessed", continuity.unwitnessed, "The first few");
  out.Sparse("allocator_may_reuse", continuity.allocator_may_reuse,
             "So a constructor is no proof of a new object");
}

static void Describe(const query::ObjectOrigin& origin, Object& out) {
  out.Type("ObjectOrigin", "The capture that --object named");
  out.Field("object", origin.object);
  out.Sparse("event", origin.event_id);
  out.Sparse("calls", origin.calls, "Of the function named");
  out.Sparse("other_calls", origin.other_calls);
  out.Sparse("not_found", origin.not_found);
  out.Field("shortfall", origin.shortfall);
}

void Describe(const query::FlowAnswer& answer, Object& out) {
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

static void Describe(const query::WhyStep& step, Object& out) {
  out.Type("WhyStep", "A value and its source; the deeper steps after it went into it");
  out.Field("level", step.level);
  out.Field("place", step.place);
  out.Field("value", step.value);
  out.Field("kind", Choice(step.kind, kStepKinds));
  out.Field("event",
            step.event ? std::optional(NamedEvent{*step.event, step.qualname}) : std::nullopt);
  out.Field("line", step.line, "Of a return statement, or of a call in its caller");
  out.Sparse("notes", step.notes);
  out.Sparse("unexplored", step.unexplored, "Sources beyond --limit");
}

void Describe(const query::WhyAnswer& answer, Object& out) {
  out.Type("WhyAnswer", "What produced a value");
  out.Field("run", answer.run);
  out.Field("refusal", answer.refusal, kRefusal);
  out.Sparse("not_found", answer.not_found);
  out.Field("steps", answer.derivation.steps);
  out.Field("focus", answer.focus);
  out.Field("whole_recording", answer.whole_recording, "Stores the rows that it stopped at");
  out.Field("continuation", answer.continuation, kContinuation);
}

}  // namespace sensorium::json
