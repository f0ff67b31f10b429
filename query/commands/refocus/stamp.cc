// Writes how a rerun came out into its own trace, as format 4's `refocus_*` keys.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/list.h"
#include "query/commands/refocus/refocus.h"

namespace sensorium::query {
namespace {

constexpr size_t kMostMovesNamed = 12;

std::optional<std::string> SurplusOf(const StreamTally& tally) {
  std::vector<std::string> parts;
  if (!tally.other_calls.empty())
    parts.push_back("other calls in: " + text::ShortList(tally.other_calls, kMostMovesNamed));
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

struct RefocusKeys : trace::RefocusVerdict, trace::RefocusFindings {};

RefocusKeys KeysOf(const std::string& original, const RunComparison& comparison) {
  RefocusKeys keys;
  keys.refocus_of = original;
  keys.refocus_verdict = VerdictWord(comparison.verdict);
  if (comparison.verdict == CompareVerdict::kRefused) {
    keys.refocus_refused_reasons = comparison.refusals;
  } else {
    AddDivergence(comparison, keys);
  }
  return keys;
}

}  // namespace

void StampTraces(const trace::Store& store, const std::vector<trace::ResolvedRun>& counterparts,
                 RefocusAnswer& answer) {
  absl::Status status;
  for (const ChildPair& child : answer.children) {
    std::erase(answer.siblings, child.rerun);
    const RefocusKeys keys = KeysOf(child.original, child.comparison);
    status.Update(
        trace::AddToFinishedTrace(store.TracePath(child.rerun), trace::RowsOf(keys, keys)));
  }
  RefocusKeys keys = KeysOf(answer.original.id, answer.comparison);
  keys.refocus_task = answer.task;
  keys.refocus_siblings = std::ssize(answer.siblings);
  if (const std::optional<Licence>& licence = answer.licence) {
    keys.refocus_licence = licence->IsGranted() ? "granted" : "withheld";
    keys.refocus_licence_verified = licence->IsGranted() ? licence->verified : trace::Texts();
    keys.refocus_licence_reasons = licence->reasons;
    keys.refocus_licence_unverifiable = licence->unverifiable;
  }
  // Last, so that it is the newest file.
  for (const trace::ResolvedRun& rerun : counterparts) {
    status.Update(trace::AddToFinishedTrace(rerun.run.path, trace::RowsOf(keys, keys)));
  }
  if (!status.ok()) {
    answer.comparison.notes.push_back(
        absl::StrCat("this verdict could not be written into the new trace: ", status.message()));
  }
}

}  // namespace sensorium::query
