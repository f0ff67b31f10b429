#include "query/commands/watch/watch.h"
#include "query/format/json_parts.h"

namespace sensorium::query {

static void Describe(const WatchedSite& site, JsonObject& out) {
  out.Type("WatchedSite", "An event at which a predicate was tried");
  out.Field("event", NamedEvent{site.event, site.qualname});
  out.Field("other_thread", site.other_thread, kOtherThread);
  out.Field("state", site.state, "Each name of the predicate");
  out.Sparse("note", site.note,
             "A near miss's margin, an error, or which names have their values from entry");
}

static void Describe(const AbsenceCount& count, JsonObject& out) {
  out.Type("NotCaptured", "Sites at which a name had no value to compare");
  out.Field("name", count.name);
  out.Field("reason", JsonChoice(count.absence));
  out.Field("sites", count.sites);
}

static void Describe(const WatchFindings& findings, JsonObject& out) {
  out.Type("WatchFindings", "What a predicate came to; sites = evaluated + not_captured + errors");
  out.Field("sites", findings.sites);
  out.Field("evaluated", findings.evaluated);
  out.Field("hits", findings.hits);
  out.Field("not_captured", findings.not_captured);
  out.Field("errors", findings.errors);
  out.Sparse("sites_before", findings.sites_before, "Left out by --after");
  out.Sparse("unframed_calls", findings.unframed_calls);
  out.Field("never_recorded", findings.never_recorded);
  out.Field("hit_sites", findings.hit_sites);
  out.Field("absences", findings.absences);
  out.Field("first_errors", findings.first_errors);
  out.Field("near_misses", findings.near_misses, "Nearest first");
}

void Describe(const WatchAnswer& answer, JsonObject& out) {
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

}  // namespace sensorium::query
