// Several changes usually pass, since whatever undoes a fault's effect does, and for a crash
// whatever avoids its place. So they are ranked: first by how little they assume, and then by how
// rare the way was that they undo. A function has the rank of its best change.
#include "query/commands/explain/cures.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "query/commands/whatif/places.h"

namespace sensorium::query {
namespace {

using abi::PointKind;
using trace::Cure;

// Each step is more than the recording alone can give.
enum Tier : uint8_t { kResult = 1, kCall, kCondition, kMemory };
constexpr double kTierStep = 10;
constexpr double kWholeCase = 5 * kTierStep;
constexpr double kOnPath = 0.15;
constexpr double kNudge = 1e-6;  // Puts a callee just below the caller in which it was skipped.

double ScoreOf(Tier tier, const experiment::Judgement& judgement) {
  return (kTierStep * static_cast<double>(tier)) + (judgement.detail.empty() ? kWholeCase : 0);
}

trace::MaybeText TextIfAny(const std::string& text) {
  return text.empty() ? std::nullopt : trace::MaybeText(text);
}

Cure CureOf(const PassingChange& passing, const std::string& place, Suggestion whatif) {
  const experiment::Visit& visit = *passing.candidate->visit;
  const experiment::Change& change = passing.change;
  Cure cure;
  cure.column = visit.point.column;
  cure.nth = change.first == change.last ? static_cast<int64_t>(change.first) : 0;
  if (visit.Evaluations() < abi::kMostEvaluations)
    cure.evaluations = static_cast<int64_t>(visit.Evaluations());
  cure.name = TextIfAny(visit.name);
  cure.later_failure = TextIfAny(passing.judgement.detail);
  whatif.Flag("--at", place).Flag("--nth", cure.nth, /*unless_default=*/0);
  if (visit.point.kind == PointKind::kCall) {
    cure.change = Cure::kSkip;
    cure.command = whatif.Text() + " --skip";
    return cure;
  }
  cure.value = SpellScalar(passing.word, visit.scalar);
  if (visit.point.kind == PointKind::kResult) {
    cure.change = Cure::kReturn;
    cure.command = whatif.Flag("--return", cure.value).Text();
  } else {
    cure.change = cure.nth == 0 ? Cure::kForce : Cure::kFlip;
    cure.command =
        cure.nth == 0 ? whatif.Flag("--force", cure.value).Text() : whatif.Text() + " --flip";
  }
  return cure;
}

class CureRanker {
 public:
  CureRanker(const DoctorAnswer& diagnosed, const ExperimentSetup& setup)
      : diagnosed_(diagnosed), setup_(setup) {
    for (const RankedFunction& function : diagnosed.ranking.functions)
      functions_[{function.suspect.file, function.suspect.function}] = function;
  }

  void Add(const PassingChange& passing, const std::vector<experiment::Visit>& visits,
           const Suggestion& whatif) {
    const Candidate& candidate = *passing.candidate;
    const experiment::SourcePoint& point = candidate.visit->point;
    const Tier tier = point.kind == PointKind::kCondition ? kCondition
                      : point.kind == PointKind::kCall    ? kCall
                                                          : kResult;
    trace::Suspect suspect = {
        candidate.function,
        candidate.file,
        point.line,
        {},
        CureOf(passing, SpellPlace(visits, *candidate.visit, setup_), whatif)};
    const auto& conditions = diagnosed_.ranking.conditions;
    if (const auto ways = conditions.find({candidate.file, point.line, point.column});
        tier == kCondition && ways != conditions.end()) {
      const std::string& words = ways->second[1 - (passing.word & 1)].words;
      if (!words.empty()) suspect.evidence = {words};
    }
    const double score = ScoreOf(tier, passing.judgement) + candidate.promise;
    if (tier != kCondition && passing.judgement.detail.empty())
      AddCallee(candidate.visit->name, suspect, score);
    Offer({std::move(suspect), score});
  }

  void Add(const MemoryCure& memory) {
    Cure cure;
    cure.change = memory.change == abi::Change::kKeepFreed ? Cure::kKeepFreed : Cure::kZero;
    cure.name = TextIfAny(memory.variable);
    cure.later_failure = TextIfAny(memory.judgement.detail);
    Offer({SuspectAt(memory.place, cure), ScoreOf(kMemory, memory.judgement)});
  }

  void Add(const Parting& parting) {
    const experiment::Visit& visit = parting.visit;
    trace::Suspect suspect = SuspectAt({visit.function, visit.point.file, visit.point.line}, {});
    suspect.evidence = {absl::StrCat("runs first part here: those that fail find this condition ",
                                     parting.is_true_when_failing ? "true" : "false")};
    if (!visit.is_test_code) Offer({std::move(suspect), kTierStep});
  }

  std::vector<RankedFunction> Take() && {
    std::vector<RankedFunction> ranked;
    for (auto& [name, function] : functions_) ranked.push_back(std::move(function));
    std::ranges::sort(ranked, std::less());
    return ranked;
  }

 private:
  trace::Suspect SuspectAt(const experiment::Location& place, std::optional<Cure> cure) const {
    return {diagnosed_.run.language->FamilyName(place.function),
            setup_.ShortPathOf(place.file),
            place.line,
            {},
            std::move(cure)};
  }

  // The wrong step may as well be inside the call. The best ranked of that name is taken for it.
  void AddCallee(const std::string& name, const trace::Suspect& caller, double score) {
    const auto& functions = diagnosed_.ranking.functions;
    const auto callee = std::ranges::find_if(functions, [&](const RankedFunction& function) {
      return ("::" + function.suspect.function).ends_with("::" + name);
    });
    if (callee == functions.end() || callee->suspect.function == caller.function) return;
    trace::Suspect suspect = callee->suspect;
    const trace::MaybeText value = caller.cure.value_or(Cure()).value;
    suspect.evidence.insert(suspect.evidence.begin(),
                            absl::StrCat("the test passes if its call at ", caller.file, ":",
                                         caller.line, value ? " gives " + *value : " is skipped"));
    // A wrong result is the callee's own, so what speaks against the callee adds to it.
    Offer({std::move(suspect), value ? score + callee->score : score - kNudge});
  }

  void Offer(RankedFunction function) {
    const std::pair name(function.suspect.file, function.suspect.function);
    if (diagnosed_.ranking.test_code.contains(name)) return;
    RankedFunction& best = functions_[name];
    // A change of its own has a command to show, which being the callee has not.
    const bool has_cure = function.suspect.cure.has_value();
    if (has_cure == best.suspect.cure.has_value() ? function.score > best.score : has_cure)
      best.suspect = std::move(function.suspect);
    best.score = std::max(best.score, function.score);
  }

  const DoctorAnswer& diagnosed_;
  const ExperimentSetup& setup_;
  std::map<std::pair<std::string, std::string>, RankedFunction> functions_;
};

}  // namespace

std::vector<RankedFunction> RankByCures(const DoctorAnswer& diagnosed, const Recurrence& recurrence,
                                        const SearchResult& found, const ExperimentSetup& setup,
                                        const Suggestion& whatif) {
  CureRanker ranker(diagnosed, setup);
  if (recurrence.parting) ranker.Add(*recurrence.parting);
  if (found.memory) ranker.Add(*found.memory);
  for (const PassingChange& passing : found.passing) {
    if (recurrence.baseline) ranker.Add(passing, recurrence.baseline->report().visits, whatif);
  }
  return std::move(ranker).Take();
}

void AddValuePath(const lang::Language& language, const ValuePath& path,
                  std::vector<RankedFunction>& ranked) {
  std::map<std::pair<std::string, std::string>, const PathStep*> best_steps;
  for (const PathStep& step : path.steps) {
    const PathStep*& best = best_steps[{step.file, language.FamilyName(step.function)}];
    if (best == nullptr || step.rank < best->rank) best = &step;
  }
  for (auto& [suspect, score] : ranked) {
    const auto found = best_steps.find({suspect.file, suspect.function});
    if (found == best_steps.end()) continue;
    const PathStep& step = *found->second;
    if (suspect.cure || score < kTierStep)
      score += kOnPath * (1 + (1 / static_cast<double>(1 + step.rank)));
    suspect.evidence.push_back(
        step.line == suspect.line
            ? "it is on the value's path"
            : absl::StrCat("its line ", step.line.value_or(0), " is on the value's path"));
  }
  std::ranges::sort(ranked, std::less());
}

}  // namespace sensorium::query
