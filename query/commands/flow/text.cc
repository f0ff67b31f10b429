#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/commands/flow/flow.h"
#include "query/format/answer_text.h"
#include "query/format/state_text.h"

namespace sensorium::query {
namespace {

constexpr size_t kLabelsInARow = 8;

std::string Span(const SightingGap& gap) {
  return absl::StrCat("e", gap.from_event, "..e", gap.to_event);
}

std::string GapText(const SightingGap& gap, bool allocator_may_reuse) {
  switch (gap.kind) {
    case SightingGap::Kind::kAddressReused:
      return absl::StrCat("ADDRESS REUSED: a ", gap.name, " was there at e", gap.witness,
                          ", so these are two objects");
    case SightingGap::Kind::kNewObject:
      return allocator_may_reuse
                 ? absl::StrCat("CONSTRUCTOR RAN at e", gap.witness,
                                ", but this type has a __new__, which may hand out an old object")
                 : absl::StrCat("NEW OBJECT: a constructor ran on that address at e", gap.witness);
    case SightingGap::Kind::kSpanned:
      return absl::StrCat("spanned by f", gap.witness, ", whose ", gap.name,
                          " held it; evidence only",
                          gap.frame_has_lines ? "" : ", and that frame has no LINE rows");
    case SightingGap::Kind::kUnwitnessed:
      break;
  }
  return "unwitnessed";
}

void WriteOrigin(const FlowAnswer& answer, const ObjectOrigin& origin, AnswerText& page) {
  std::string line =
      absl::StrCat("flow of ", answer.subject, ", from ", answer.request.object.value_or(""));
  if (origin.calls > 0) {
    absl::StrAppend(&line, " at e", origin.event_id, ", the first of ", origin.calls, " call(s)");
  }
  if (!origin.other_calls.empty()) {
    absl::StrAppend(&line, "; others: e", absl::StrJoin(origin.other_calls, ", e"),
                    std::ssize(origin.other_calls) + 1 < origin.calls ? ", ..." : "");
  }
  page.Line(line);
}

void WriteGapCounts(const Continuity& continuity, AnswerText& page) {
  using enum SightingGap::Kind;
  const auto& gaps = continuity.gaps_by_kind;
  auto spans = Mapped(continuity.unwitnessed, Span);
  if (std::ssize(spans) < gaps[kUnwitnessed]) spans.emplace_back("...");
  page.Line("continuity: by address and type; gaps: ", gaps[kAddressReused],
            " with another type there, ", gaps[kNewObject], " with a constructor, ", gaps[kSpanned],
            " spanned, ", gaps[kUnwitnessed], " unwitnessed",
            spans.empty() ? "" : " (" + absl::StrJoin(spans, ", ") + ")");
}

void WriteContinuity(const Continuity& continuity, AnswerText& page) {
  if (continuity.basis == Continuity::Basis::kSerial) {
    page.Line("continuity: exact (serial identity)");
  } else if (continuity.basis == Continuity::Basis::kLifetime) {
    page.Line("continuity: exact (from its constructor at e",
              continuity.constructed_event.value_or(0),
              continuity.destroyed_event
                  ? absl::StrCat(" to the end of its destructor at e", *continuity.destroyed_event)
                  : " on",
              ")");
  } else {
    WriteGapCounts(continuity, page);
  }
  if (continuity.first_use_after_destroy) {
    page.Line("USE AFTER DESTROY: ", continuity.uses_after_destroy,
              " call(s) of its methods after that, the first at e",
              *continuity.first_use_after_destroy);
  }
}

void WriteRows(const FlowAnswer& answer, const Sightings& sightings, AnswerText& page) {
  for (const Sighting& row : sightings.rows) {
    if (row.gap && answer.continuity) {
      page.Line("    -- ", Span(*row.gap), " ",
                GapText(*row.gap, answer.continuity->allocator_may_reuse));
    }
    page.Line("  ",
              EventRow(answer.run, row.event, row.qualname, row.other_thread,
                       answer.request.value.value_or("")),
              "   [", text::ShortList(row.labels, kLabelsInARow), "]",
              row.milestone.empty() ? "" : "  ", row.milestone,
              row.is_use_after_destroy ? "  USE AFTER DESTROY" : "");
  }
}

void WriteFooter(const FlowAnswer& answer, const Sightings& sightings, AnswerText& page) {
  const int64_t shown = std::ssize(sightings.rows);
  page.Line("sightings: ", sightings.events, " event(s), ", sightings.captures, " capture(s)",
            shown < sightings.events ? absl::StrCat(" (showing ", shown, ")") : "",
            sightings.events_before > 0
                ? absl::StrCat("; --after left out ", sightings.events_before, " earlier event(s)")
                : "");
  if (answer.continuity) WriteContinuity(*answer.continuity, page);
  page.Line("scope: ", sightings.captures_searched, " capture(s) searched across ",
            sightings.events_searched,
            " event(s) in CALL args, RETURN values and LINE local deltas");
  page.Line(
      sightings.captures_truncated > 0
          ? absl::StrCat(sightings.captures_truncated,
                         " capture(s) were truncated, and what was cut from them was not searched")
          : "0 capture(s) were cut short");
  if (!answer.has_line_events) {
    page.Line("this trace has no LINE events, so no local was searched; those need --focus");
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
  WriteLineGaps(answer.line_gaps, page);
  if (answer.continuation) {
    page.Line("... ", sightings.events - shown, " more; continue with: ", *answer.continuation);
  }
}

}  // namespace

std::string ToText(const FlowAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.refusal) {
    page.Line("REFUSED: ", *answer.refusal);
  } else if (answer.sightings) {
    if (answer.origin) {
      WriteOrigin(answer, *answer.origin, page);
    } else {
      page.Line("flow of ", answer.request.value.value_or(""), ", taken as ", answer.subject);
    }
    page.Line("sightings are matches among captures, and show no dependence between them");
    if (answer.continuity && !answer.continuity->IsExact()) {
      page.Line(answer.continuity->basis == Continuity::Basis::kAddressInGap
                    ? "calls were only counted during its life, so it goes by address and type"
                    : "it goes by address and type",
                "; addresses are recycled, so a later sighting may be of another object");
    }
    WriteRows(answer, *answer.sightings, page);
    WriteFooter(answer, *answer.sightings, page);
  } else if (answer.origin) {
    page.Line("--object '", answer.request.object.value_or(""), "': ", answer.origin->not_found);
    if (answer.origin->shortfall) WriteShortfall(*answer.origin->shortfall, page);
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
