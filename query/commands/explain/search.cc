// A case may offer ten thousand changes and leave time for a thousand. So each gets a cost, the
// product of its place's rank and its own rank among that place's changes, and the cheapest go
// first: the best places are tried thoroughly while the others get their one likeliest change. A
// place is left once a change there passes the whole case. A change counts only if it passes twice.
#include "query/commands/explain/search.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"

namespace sensorium::query {
namespace {

using experiment::Change;
using experiment::Judgement;
using experiment::Report;
using experiment::Verdict;

// Without this the first place would have all its changes tried before the tenth has one.
constexpr size_t kPlacesAlike = 10;

struct Attempt {
  size_t cost;
  const Candidate* candidate;
  const Change* change;
};

std::vector<Attempt> InOrderOfPromise(const std::vector<Candidate>& candidates) {
  std::vector<Attempt> attempts;
  for (size_t rank = kPlacesAlike; const Candidate& candidate : candidates) {
    const size_t of_kind = candidate.visit->point.kind == abi::PointKind::kResult ? 2 : 1;
    for (size_t nth = 0; const Change& change : candidate.changes)
      attempts.push_back({rank * of_kind * ++nth, &candidate, &change});
    ++rank;
  }
  std::ranges::sort(attempts, {}, [](const Attempt& attempt) {
    return std::pair(attempt.cost, attempt.candidate);
  });
  return attempts;
}

class Search {
 public:
  Search(const experiment::Runner& runner, const experiment::Baseline& baseline)
      : runner_(runner), baseline_(baseline) {}

  // Zeroing goes first, since keeping freed memory also makes fresh memory cleaner.
  absl::Status TryMemory() {
    for (const abi::Change how : {abi::Change::kZeroFresh, abi::Change::kKeepFreed}) {
      SENSORIUM_ASSIGN(result_.memory, FindMemoryCure(how));
      if (result_.memory) break;
    }
    return absl::OkStatus();
  }

  absl::Status TryPlaces(const std::vector<Candidate>& candidates) {
    const std::vector<Attempt> attempts = InOrderOfPromise(candidates);
    auto next = attempts.begin();
    absl::Status status;
    experiment::Runner::OnAllCores([&] {
      std::unique_lock lock(mutex_);
      while (next != attempts.end() && IsCured(next->candidate)) ++next;
      if (next == attempts.end() || runner_.IsStopped() || !status.ok()) return false;
      const Attempt attempt = *next++;
      ShowStatus(absl::StrCat("experiment ", result_.made, ", ", result_.passed, " passed, ",
                              attempts.end() - next, " to go"));
      lock.unlock();
      const absl::StatusOr<Outcome> outcome = TryTwice(*attempt.change);
      lock.lock();
      status.Update(outcome.status());
      if (outcome.ok() && outcome->judgement.verdict == Verdict::kPasses) Keep(attempt, *outcome);
      return true;
    });
    result_.untried += std::count_if(next, attempts.end(),
                                     [&](const Attempt& left) { return !IsCured(left.candidate); });
    return status;
  }

  SearchResult Take() && {
    for (auto& [candidate, best] : best_) result_.passing.push_back(std::move(best));
    return std::move(result_);
  }

 private:
  struct Outcome {
    Report report;
    Judgement judgement;
  };

  absl::StatusOr<Outcome> Try(const Change& change) const {
    SENSORIUM_ASSIGN(Report report, runner_.Run(baseline_.TrialOf(change)));
    Judgement judgement = baseline_.Judge(report);
    return Outcome{std::move(report), std::move(judgement)};
  }

  absl::StatusOr<Outcome> TryTwice(const Change& change) {
    SENSORIUM_ASSIGN(Outcome outcome, Try(change));
    if (outcome.judgement.verdict == Verdict::kPasses) {
      SENSORIUM_ASSIGN(outcome, Try(change));
    }
    const Verdict verdict = outcome.judgement.verdict;
    const std::scoped_lock lock(mutex_);
    if (verdict == Verdict::kInconclusive && runner_.IsStopped()) {
      ++result_.untried;
      return outcome;
    }
    ++result_.made;
    result_.passed += verdict == Verdict::kPasses ? 1 : 0;
    result_.inconclusive +=
        verdict == Verdict::kInconclusive && outcome.report.facts.changes > 0 ? 1 : 0;
    return outcome;
  }

  // If it passes with all of them changed, the shortest run of them from the first that is enough
  // ends with one that matters.
  absl::StatusOr<std::optional<MemoryCure>> FindMemoryCure(abi::Change how) {
    SENSORIUM_ASSIGN(Outcome best, TryTwice({.how = how}));
    if (best.judgement.verdict != Verdict::kPasses) return std::nullopt;
    const std::string ending = best.judgement.detail;
    uint64_t enough = best.report.facts.evaluations;
    for (uint64_t too_few = 0; too_few + 1 < enough;) {
      const uint64_t middle = too_few + ((enough - too_few) / 2);
      SENSORIUM_ASSIGN(const Outcome some, Try({.how = how, .last = middle}));
      ++result_.made;
      const bool is_enough =
          some.judgement.verdict == Verdict::kPasses && some.judgement.detail == ending;
      (is_enough ? enough : too_few) = middle;
    }
    SENSORIUM_ASSIGN(best, Try({.how = how, .last = enough}));
    if (best.judgement.verdict != Verdict::kPasses || runner_.IsStopped()) return std::nullopt;
    return MemoryCure{how, best.report.changed_at, best.report.variable, best.judgement};
  }

  bool IsCured(const Candidate* candidate) const {
    const auto found = best_.find(candidate);
    return found != best_.end() && found->second.judgement.detail.empty();
  }

  // The attempts of one place may end in any order, and the answer must not depend on that.
  void Keep(const Attempt& attempt, const Outcome& outcome) {
    const std::pair rank(!outcome.judgement.detail.empty(), attempt.cost);
    const auto [best, is_first] = best_ranks_.try_emplace(attempt.candidate, rank);
    if (!is_first && best->second < rank) return;
    best->second = rank;
    best_[attempt.candidate] = {attempt.candidate, *attempt.change, outcome.report.facts.word,
                                outcome.judgement};
  }

  const experiment::Runner& runner_;
  const experiment::Baseline& baseline_;
  std::mutex mutex_;
  std::map<const Candidate*, PassingChange> best_;
  std::map<const Candidate*, std::pair<bool, size_t>> best_ranks_;
  SearchResult result_;
};

}  // namespace

absl::StatusOr<SearchResult> SearchForCures(const experiment::Runner& runner,
                                            const experiment::Baseline& baseline,
                                            const std::vector<Candidate>& candidates) {
  Search search(runner, baseline);
  SENSORIUM_TRY(search.TryMemory());
  SENSORIUM_TRY(search.TryPlaces(candidates));
  return std::move(search).Take();
}

}  // namespace sensorium::query
