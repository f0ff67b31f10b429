#include <utility>

#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/base/words.h"
#include "query/commands/watch/watch.h"
#include "query/format/answer_text.h"
#include "query/format/state_text.h"
#include "query/model/language/value_text.h"
#include "query/trace/redact/secret_names.h"

namespace sensorium::query {
namespace {

std::string RemedyFor(const AbsenceCount& count, const WatchAnswer& answer) {
  if (count.absence == Absence::kWithheld) {
    // Under an ordinary name it is a copy of a secret, which no list of names brings back.
    const std::string setting =
        trace::NameRule().Judge(count.name) == trace::NameJudgement::kKeep
            ? "SENSORIUM_NO_REDACT=1"
            : "SENSORIUM_REDACT_ALLOW=" + absl::StrJoin(text::Words(count.name), ",");
    return answer.rerecord
               ? absl::StrCat("record again with: (export ", setting, "; ", *answer.rerecord, ")")
               : "record again with " + setting;
  }
  if (count.absence != Absence::kNotInScope) return WordsFor(count.absence).remedy;
  return answer.focus ? "locals need a focus; see below"
                      : "recording again cannot help: it was not bound there, or is misspelled";
}

std::string Qualification(const WatchAnswer& answer, const WatchFindings& findings) {
  std::vector<std::string> parts;
  if (findings.not_captured > 0) {
    parts.push_back(absl::StrCat(findings.not_captured, " site(s) were not captured"));
  }
  if (findings.errors > 0) parts.push_back(absl::StrCat(findings.errors, " site(s) gave an error"));
  if (!findings.never_recorded.empty()) {
    parts.push_back("no site has " + absl::StrJoin(findings.never_recorded, ", "));
  }
  if (findings.unframed_calls > 0) {
    parts.push_back(absl::StrCat(findings.unframed_calls, " unframed call(s) have no sites"));
  }
  if (answer.shortfall || answer.line_gaps.unstored_rows > 0)
    parts.emplace_back("some sites were not stored");
  if (!answer.line_gaps.skipped.empty()) {
    parts.push_back(
        absl::StrCat(answer.line_gaps.skipped.size(), " skipped statement(s) have no sites"));
  }
  return parts.empty() ? "" : "; " + absl::StrJoin(parts, "; ");
}

void WriteVerdict(const WatchAnswer& answer, const WatchFindings& findings, AnswerText& page) {
  const std::string but = Qualification(answer, findings);
  if (findings.hits > 0) {
    page.Line("verdict: SATISFIED at ", findings.hits, " of the ", findings.evaluated,
              " site(s) the predicate could be evaluated at", but);
  } else if (findings.evaluated > 0) {
    page.Line("verdict: not satisfied: false at the ", findings.evaluated,
              " site(s) the predicate could be evaluated at", but);
  } else {
    page.Line("verdict: NOTHING WAS CHECKED: the predicate could be evaluated at no site", but);
  }
}

std::string SiteRow(const RunHeader& run, const WatchedSite& site) {
  std::string row = EventRow(run, site.event, site.qualname, site.other_thread);
  const char* separator = "   state: ";
  for (const trace::Value& value : site.state) {
    absl::StrAppend(&row, std::exchange(separator, ", "), value.name, "=");
    AppendValue(*run.language, value, Detail::kBrief, row);
  }
  return row;
}

void WriteNearMisses(const WatchAnswer& answer, const WatchFindings& findings, AnswerText& page) {
  if (findings.near_misses.empty()) {
    page.Line("no near-misses: only a <, <=, > or >= of numbers, at the top, has a margin");
    return;
  }
  page.Line("near-misses, nearest first:");
  for (const WatchedSite& site : findings.near_misses) {
    page.Line("  margin ", site.note, ": ", SiteRow(answer.run, site));
  }
  if (answer.more_near_misses) {
    page.Line("... ", findings.margins - std::ssize(findings.near_misses),
              " more; continue with: ", *answer.more_near_misses);
  }
}

void WriteFocus(const WatchAnswer& answer, const WatchFindings& findings, AnswerText& page) {
  if (findings.code_without_lines.empty()) return;
  if (!answer.focus) {
    page.Line("no LINE rows for ", findings.code_without_lines.size(),
              " function(s) that were focused; recording again with the same options cannot help");
    return;
  }
  page.Line("no LINE rows for ", text::ShortList(answer.focus->specs, 5),
            ", so nothing inside was checked");
  if (answer.focus->refocus) page.Line("  rerun with them: ", *answer.focus->refocus);
  page.Line("  ", answer.focus->refocus ? "or " : "", FocusAdvice(answer.focus->rerecord));
}

void WriteFindings(const WatchAnswer& answer, const WatchFindings& findings, AnswerText& page) {
  page.Line("sites: ", findings.sites, "   evaluated: ", findings.evaluated,
            "   hits: ", findings.hits, "   not-captured: ", findings.not_captured,
            "   errors: ", findings.errors);
  if (findings.sites_before > 0) {
    page.Line("--after ", answer.request.after.value_or(""), " left out ", findings.sites_before,
              " earlier site(s)");
  }
  for (const std::string& name : findings.never_recorded) {
    page.Line("NEVER RECORDED: ", name, " was captured at no site of this run");
  }
  WriteVerdict(answer, findings, page);
  for (const WatchedSite& site : findings.hit_sites) {
    page.Line("  HIT   ", SiteRow(answer.run, site),
              site.note.empty() ? "" : "  [" + site.note + "]");
  }
  for (const AbsenceCount& count : findings.absences) {
    page.Line("  ", count.name, ": ", WordsFor(count.absence).reason, "   [", count.sites,
              " site(s)]");
    page.Line("      ", RemedyFor(count, answer));
  }
  for (const WatchedSite& site : findings.first_errors) {
    page.Line("  error: ", site.note, " at ", SiteRow(answer.run, site));
  }
  if (const int64_t more = findings.errors - std::ssize(findings.first_errors); more > 0) {
    page.Line("  and ", more, " later error(s)");
  }
  if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
  WriteLineGaps(answer.line_gaps, page);
  WriteFocus(answer, findings, page);
  if (findings.hits == 0 && findings.evaluated > 0) WriteNearMisses(answer, findings, page);
  if (answer.continuation) {
    page.Line("... ", findings.hits - std::ssize(findings.hit_sites),
              " more; continue with: ", *answer.continuation);
  }
}

}  // namespace

std::string ToText(const WatchAnswer& answer) {
  AnswerText page;
  WriteRunHeader(answer.run, page);
  if (answer.refusal) {
    page.Line("REFUSED: ", *answer.refusal);
  } else if (answer.findings) {
    page.Line("watch ", answer.request.expression, "  at ", answer.request.at);
    WriteFindings(answer, *answer.findings, page);
  } else {
    if (answer.shortfall) WriteShortfall(*answer.shortfall, page);
    page.Line("--at '", answer.request.at, "' selects no function that this run ",
              answer.shortfall ? "recorded" : "called", "; it has:");
    for (const std::string& site : answer.recorded_sites) page.Line("  ", site);
    if (const int64_t more = answer.recorded_site_count - std::ssize(answer.recorded_sites);
        more > 0) {
      page.Line("  and ", more, " more");
    }
  }
  return std::move(page).Text();
}

}  // namespace sensorium::query
