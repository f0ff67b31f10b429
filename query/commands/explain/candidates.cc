#include "query/commands/explain/candidates.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "query/commands/whatif/places.h"

namespace sensorium::query {
namespace {

using abi::PointKind;
using experiment::Change;
using experiment::Visit;

// A fault shows at a condition's first evaluations or its last, nearly always.
constexpr uint64_t kFirstEvaluations = 8;
constexpr uint64_t kLastEvaluations = 16;
constexpr uint64_t kEvaluationsOfACall = 3;  // From each end.
constexpr size_t kMostMentionedNumbers = 4;

// After `likeliest`, from both ends inwards.
std::vector<uint64_t> EvaluationsToTry(const Visit& visit, std::vector<uint64_t> likeliest,
                                       uint64_t from_first, uint64_t from_last) {
  const uint64_t count = visit.Evaluations();
  for (uint64_t step = 0; step < count; ++step) {
    // The last of a loop that never ends is only where the counting stopped.
    if (step < from_last && count < abi::kMostEvaluations) likeliest.push_back(count - step);
    if (step < from_first) likeliest.push_back(step + 1);
    if (step >= std::max(from_first, from_last)) break;
  }
  std::set<uint64_t> seen = {0};
  std::erase_if(likeliest, [&](uint64_t nth) { return !seen.insert(nth).second; });
  return likeliest;
}

std::vector<Change> ChangesOfCondition(const Visit& visit, size_t rare_way) {
  std::vector<Change> changes;
  for (const uint64_t nth :
       EvaluationsToTry(visit, {visit.first_nth[rare_way]}, kFirstEvaluations, kLastEvaluations)) {
    changes.push_back(Change::At(visit.point, abi::Change::kFlip, nth));
  }
  if (visit.Evaluations() == 1) return changes;
  changes.insert(changes.begin() + 1, Change::At(visit.point, abi::Change::kSet, 0, 1 - rare_way));
  if (visit.counts[1 - rare_way] > 0)
    changes.insert(changes.begin() + 3, Change::At(visit.point, abi::Change::kSet, 0, rare_way));
  return changes;
}

std::vector<Change> ChangesOfCall(const Visit& visit) {
  std::vector<Change> changes;
  for (const uint64_t nth : EvaluationsToTry(visit, {}, kEvaluationsOfACall, kEvaluationsOfACall))
    changes.push_back(Change::At(visit.point, abi::Change::kSet, nth, 1));
  if (visit.Evaluations() > 1)
    changes.insert(changes.begin() + 1, Change::At(visit.point, abi::Change::kSet, 0, 1));
  return changes;
}

// One more or one less, a number that the failure mentions, or nothing.
std::vector<Change> ChangesOfResult(const Visit& visit, const std::vector<std::string>& numbers) {
  std::vector<Change> changes;
  for (const uint64_t nth : EvaluationsToTry(visit, {}, 1, 1)) {
    const auto add = [&](abi::Change how, uint64_t word) {
      changes.push_back(Change::At(visit.point, how, nth, word));
    };
    if (visit.scalar == abi::Scalar::kBool) {
      add(abi::Change::kFlip, 0);
      continue;
    }
    if (visit.scalar == abi::Scalar::kInteger) {
      add(abi::Change::kAdd, 1);
      add(abi::Change::kAdd, UINT64_MAX);
    }
    add(abi::Change::kSet, 0);
    for (const std::string& number : numbers) {
      if (const uint64_t word = ParseScalar(number, visit.scalar).value_or(0); word != 0)
        add(abi::Change::kSet, word);
    }
  }
  return changes;
}

std::vector<std::string> NumbersIn(const std::string& text) {
  std::vector<std::string> numbers;
  for (const absl::string_view token : absl::StrSplit(text, absl::ByAnyChar(" \t\n,;:=()[]{}<>"))) {
    const std::string word(token);
    if (!word.empty() && ParseScalar(word, abi::Scalar::kReal) &&
        std::ranges::count(numbers, word) == 0) {
      numbers.push_back(word);
    }
  }
  // The check's own text comes first, and then the values that it compared.
  if (numbers.size() > kMostMentionedNumbers)
    numbers.erase(numbers.begin(), numbers.end() - kMostMentionedNumbers);
  return numbers;
}

}  // namespace

std::vector<Candidate> FindCandidates(const experiment::Baseline& baseline,
                                      const DoctorAnswer& diagnosed, const ExperimentSetup& setup) {
  const Ranking& ranking = diagnosed.ranking;
  std::map<std::pair<std::string, std::string>, double> scores;
  for (const auto& [suspect, score] : ranking.functions)
    scores[{suspect.file, suspect.function}] = score;
  const std::vector<std::string> numbers =
      NumbersIn(diagnosed.diagnosis ? diagnosed.diagnosis->test.failure.text : "");
  const std::vector<Visit>& visits = baseline.report().visits;
  std::set<experiment::SourcePoint> points;
  for (const Visit& visit : visits) points.insert(visit.point);
  std::map<std::string, std::string> short_paths;

  std::vector<Candidate> candidates;
  for (const Visit& visit : visits) {
    const auto& [path, line, column, kind] = visit.point;
    if (!short_paths.contains(path)) short_paths[path] = setup.ShortPathOf(path);
    Candidate candidate = {
        &visit, diagnosed.run.language->FamilyName(visit.function), short_paths[path], 0, {}};
    // The ranking knows better where a test's own file has the code under test.
    const bool is_ranked = scores.contains({candidate.file, candidate.function});
    if ((visit.is_test_code && !is_ranked) || visit.Evaluations() == 0 ||
        ranking.test_code.contains({candidate.file, candidate.function})) {
      continue;
    }
    const double lateness =
        static_cast<double>(visit.last_time) / static_cast<double>(baseline.report().facts.time);
    // An outer result comes after those that it was made of, and says less.
    candidate.promise = (scores[{candidate.file, candidate.function}] / 2) +
                        ((kind == PointKind::kResult ? 1 - lateness : lateness) / 100);
    if (kind == PointKind::kCondition) {
      size_t rare_way =
          visit.counts[0] == 0 || (visit.counts[1] != 0 && visit.counts[1] < visit.counts[0]) ? 1
                                                                                              : 0;
      if (const auto ways = ranking.conditions.find({candidate.file, line, column});
          ways != ranking.conditions.end()) {
        if (visit.counts[1 - rare_way] > 0 &&
            ways->second[1 - rare_way].score > ways->second[rare_way].score) {
          rare_way = 1 - rare_way;
        }
        candidate.promise += ways->second[rare_way].score;
      }
      candidate.changes = ChangesOfCondition(visit, rare_way);
    } else if (kind == PointKind::kCall) {
      candidate.changes = ChangesOfCall(visit);
    } else if (kind == PointKind::kResult &&
               !points.contains({path, line, column, PointKind::kCondition})) {
      candidate.changes = ChangesOfResult(visit, numbers);
    }
    if (!candidate.changes.empty()) candidates.push_back(std::move(candidate));
  }
  std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair(-candidate.promise, candidate.visit);
  });
  return candidates;
}

}  // namespace sensorium::query
