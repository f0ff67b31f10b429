#include "query/format/raises.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/format/rows.h"

namespace sensorium::query {
namespace {

using lang::Disposition;

constexpr size_t kHopsListed = 8;

std::string PlaceText(const lang::Place& place) {
  return absl::StrCat(place.event_id ? "e" : "f",
                      place.event_id.value_or(place.frame_id.value_or(0)), " ", place.qualname,
                      place.line > 0 ? absl::StrCat(" L", place.line.value_or(0)) : "");
}

std::string VerdictText(const lang::Language& language, const lang::Raise& raise) {
  const lang::Verdict& verdict = raise.verdict;
  std::string text(EnumName(verdict.disposition));
  if (verdict.disposition == Disposition::kSwallowed || language.raise_rules().shouts_verdicts) {
    absl::AsciiStrToUpper(&text);
  }
  if (verdict.disposition == Disposition::kAmbiguous)
    absl::StrAppend(&text, " (", verdict.reason, ")");
  if (verdict.at) absl::StrAppend(&text, " at ", PlaceText(*verdict.at));
  text += " -- ";
  if (verdict.successor && verdict.at && raise.origin.payload.exception) {
    absl::StrAppend(&text, raise.origin.payload.exception->type, " was caught; ");
  }
  text += verdict.evidence;
  if (verdict.successor) AppendException(language, *verdict.successor, text += ' ');
  return text;
}

std::string MembersText(const RaiseGroup& shape, bool names_runs) {
  if (shape.count == 1) return names_runs ? absl::StrCat("  [in ", shape.first_run, "]") : "";
  if (names_runs) {
    return absl::StrCat("  [×", shape.count, " over ", shape.runs.size(), " processes: first e",
                        shape.first.origin.id, " in ", shape.first_run, ", +", shape.count - 1,
                        "]");
  }
  const int64_t unlisted = shape.count - std::ssize(shape.origin_ids);
  return absl::StrCat("  [×", shape.count, ": e", absl::StrJoin(shape.origin_ids, ", e"),
                      unlisted > 0 ? absl::StrCat(", … +", unlisted) : "", "]");
}

}  // namespace

void WriteRaiseGroup(const lang::Language& language, const RaiseGroup& shape, bool names_runs,
                     AnswerText& page) {
  const lang::Raise& raise = shape.first;
  trace::Event origin = raise.origin;
  origin.payload.bindings.clear();  // What else a failing call changed is beside the point.
  std::string row;
  FormatEventRow(language, origin, raise.qualname, Detail::kBrief, row);
  page.Line("  ", row, shape.other_thread ? "  [on thread " + *shape.other_thread + "]" : "",
            MembersText(shape, names_runs));
  if (!raise.route.empty()) {
    const auto hops = Mapped(raise.route, [](const lang::Place& hop) {
      return PlaceText(hop) + (hop.how.empty() ? "" : " (" + hop.how + ")");
    });
    page.Line("    hops: ", raise.route.front().how.empty()
                                ? "returned by " + text::ShortList(hops, kHopsListed)
                                : absl::StrJoin(hops, " -> "));
  }
  page.Line("    ", VerdictText(language, raise));

  std::vector<std::string> differences;
  for (const auto& [label, count] : {std::pair("origins: ", shape.origins.size()),
                                     {"messages: ", shape.messages.size()},
                                     {"routes: ", shape.routes.size()}}) {
    if (count > 1) differences.push_back(absl::StrCat(label, count, " distinct"));
  }
  if (shape.details.size() > 1) differences.emplace_back("details vary");
  if (!differences.empty()) page.Line("    ", absl::StrJoin(differences, "; "));
}

}  // namespace sensorium::query
