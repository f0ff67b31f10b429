#include "query/commands/refocus/stamp.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/list.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostMovesNamed = 12;

std::optional<std::string> SurplusOf(const StreamTally& tally) {
  std::vector<std::string> parts;
  for (const auto& [names, side] :
       {std::pair(&tally.only_in_a, "the original"), {&tally.only_in_b, "the rerun"}}) {
    if (names->empty()) continue;
    parts.push_back(absl::StrCat("only in ", side, ": ", text::ShortList(*names, kMostMovesNamed)));
  }
  return parts.empty() ? std::nullopt : std::optional(absl::StrJoin(parts, "; "));
}

void AddDivergence(const RunComparison& comparison, trace::RefocusFindings& keys) {
  keys.refocus_diverge_tasks = SurplusOf(comparison.tasks);
  keys.refocus_thread_divergence = SurplusOf(comparison.threads);
  if (!comparison.divergences.empty()) {
    const Divergence& found = comparison.divergences.front();
    const std::string where = absl::StrCat(
        found.stream.empty() ? "" : " in ", found.stream,
        found.IsExact() ? "" : absl::StrCat(" (or earlier, from step ", found.step, " on)"));
    keys.refocus_diverge_index = found.latest_step.value_or(found.step);
    keys.refocus_diverge_a = found.a.Text() + where;
    keys.refocus_diverge_b = found.b.Text() + where;
  } else if (!comparison.calls_in_other_files.empty()) {
    const Move& move = comparison.calls_in_other_files.front();
    keys.refocus_diverge_a = absl::StrCat(move.qualname, "  (", move.from, ")");
    keys.refocus_diverge_b = absl::StrCat(move.qualname, "  (", move.to, ")");
  } else if (!comparison.initialisers.differing.empty()) {
    keys.refocus_diverge_a = "the initialiser " + comparison.initialisers.differing.front();
    keys.refocus_diverge_b = "other calls under it";
  }
}

trace::MetaRows RowsOf(const Stamp& stamp) {
  struct : trace::RefocusVerdict, trace::RefocusFindings {
  } keys;
  keys.refocus_of = stamp.original;
  keys.refocus_verdict = VerdictWord(stamp.comparison.verdict);
  keys.refocus_task = stamp.task;
  keys.refocus_siblings = stamp.siblings;
  if (stamp.comparison.verdict == CompareVerdict::kRefused) {
    keys.refocus_refused_reasons = stamp.comparison.refusals;
  } else {
    AddDivergence(stamp.comparison, keys);
  }
  if (const Licence* licence = stamp.licence) {
    keys.refocus_licence = licence->IsGranted() ? "granted" : "withheld";
    keys.refocus_licence_verified = licence->IsGranted() ? licence->verified : trace::Texts();
    keys.refocus_licence_reasons = licence->reasons;
    keys.refocus_licence_unverifiable = licence->unverifiable;
  }
  return trace::RowsOf(keys, keys);
}

}  // namespace

absl::Status WriteStamp(const std::filesystem::path& trace, const Stamp& stamp) {
  return trace::AddToFinishedTrace(trace, RowsOf(stamp));
}

}  // namespace sensorium::query
