#include "query/commands/refocus/stamp.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/list.h"

namespace sensorium::query {
namespace {

using nlohmann::json;

constexpr size_t kMostMovesNamed = 12;

void AddSurplus(const char* key, const StreamTally& tally, json& keys) {
  std::vector<std::string> parts;
  for (const auto& [names, side] :
       {std::pair(&tally.only_in_a, "the original"), {&tally.only_in_b, "the rerun"}}) {
    if (names->empty()) continue;
    parts.push_back(absl::StrCat("only in ", side, ": ", text::ShortList(*names, kMostMovesNamed)));
  }
  if (!parts.empty()) keys[key] = absl::StrJoin(parts, "; ");
}

void AddDivergence(const RunComparison& comparison, json& keys) {
  AddSurplus("refocus_diverge_tasks", comparison.tasks, keys);
  AddSurplus("refocus_thread_divergence", comparison.threads, keys);
  if (!comparison.divergences.empty()) {
    const Divergence& found = comparison.divergences.front();
    const std::string where = absl::StrCat(
        found.stream.empty() ? "" : " in ", found.stream,
        found.IsExact() ? "" : absl::StrCat(" (or earlier, from step ", found.step, " on)"));
    keys["refocus_diverge_index"] = found.latest_step.value_or(found.step);
    keys["refocus_diverge_a"] = found.a.Text() + where;
    keys["refocus_diverge_b"] = found.b.Text() + where;
  } else if (!comparison.calls_in_other_files.empty()) {
    const Move& move = comparison.calls_in_other_files.front();
    keys["refocus_diverge_a"] = absl::StrCat(move.qualname, "  (", move.from, ")");
    keys["refocus_diverge_b"] = absl::StrCat(move.qualname, "  (", move.to, ")");
  } else if (!comparison.initialisers.differing.empty()) {
    keys["refocus_diverge_a"] = "the initialiser " + comparison.initialisers.differing.front();
    keys["refocus_diverge_b"] = "other calls under it";
  }
}

json KeysOf(const Stamp& stamp) {
  json keys = {{"refocus_of", stamp.original},
               {"refocus_verdict", VerdictWord(stamp.comparison.verdict)}};
  if (stamp.task) keys["refocus_task"] = *stamp.task;
  if (stamp.siblings) keys["refocus_siblings"] = *stamp.siblings;
  if (stamp.comparison.verdict == CompareVerdict::kRefused) {
    keys["refocus_refused_reasons"] = stamp.comparison.refusals;
  } else {
    AddDivergence(stamp.comparison, keys);
  }
  if (const Licence* licence = stamp.licence) {
    keys["refocus_licence"] = licence->IsGranted() ? "granted" : "withheld";
    keys["refocus_licence_verified"] =
        licence->IsGranted() ? json(licence->verified) : json::array();
    keys["refocus_licence_reasons"] = licence->reasons;
    keys["refocus_licence_unverifiable"] = licence->unverifiable;
  }
  return keys;
}

}  // namespace

absl::Status WriteStamp(const std::filesystem::path& trace, const Stamp& stamp) {
  trace::Database database(trace, trace::Database::Mode::kWrite);
  database.Execute("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  {
    trace::Statement put = database.Prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)");
    const json keys = KeysOf(stamp);
    for (const auto& [key, value] : keys.items()) {
      put.With(key, value.dump(-1, ' ', false, json::error_handler_t::replace)).Step();
    }
  }
  database.Execute("COMMIT");
  return database.status();
}

}  // namespace sensorium::query
