// No sign is a failure in a process that passed. In one that failed, the best signs explain it and
// the lesser ones are taken for the ordinary work of tests. A runner's word on a case outweighs
// what the case itself shows. A case is said to have passed only if it left no sign worth a doubt
// and something else accounts for the failure; otherwise its verdict stays unknown.
#include "tools/cmake-sensorium/convert/retention/inferred_verdicts.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace sensorium::convert {
namespace {

using abi::CaseSource;
using abi::Sign;
using abi::SignRank;
using abi::Verdict;

template <typename Predicate>
bool AnyCase(const Process& process, Predicate predicate) {
  return std::ranges::any_of(process.outline.cases, [&](const auto& entry) {
    return entry.first != 0 && predicate(entry.second.state);
  });
}

bool HasNotReturned(const abi::Case& state) {
  return state.verdict == Verdict::kRunning || state.verdict == Verdict::kLeftEarly;
}

SignRank BestOf(const std::vector<Sign>& signs) {
  return signs.empty() ? SignRank::kNone : std::ranges::max(signs, {}, &Sign::rank).rank;
}

// A sign that is not sure can account only for an exit status that nothing else accounts for.
bool NeedsDoubtfulSigns(const Process& process) {
  const auto doubtful = std::ranges::count_if(
      process.outline.signs, [](const Sign& sign) { return sign.rank != SignRank::kSure; });
  return process.ending.status.value_or(0) != 0 && !AnyCase(process, HasNotReturned) &&
         process.outline.header.end != abi::ProcessEnd::kSanitizer &&
         doubtful < abi::kDoubtfulSigns;
}

// What most cases do, or what one does again and again, is how a check passes.
void DropCommonWordings(std::vector<Sign>& signs, size_t case_count) {
  std::map<uint32_t, std::map<uint32_t, uint32_t>> counts;  // By wording and case.
  for (const Sign& sign : signs) ++counts[sign.wording][sign.case_index];
  std::erase_if(signs, [&](const Sign& sign) {
    const std::map<uint32_t, uint32_t>& of_cases = counts[sign.wording];
    if (sign.rank == SignRank::kSure) return false;
    if (sign.rank == SignRank::kLikely) return case_count > 2 && of_cases.size() >= case_count;
    return (case_count > 1 && 2 * of_cases.size() > case_count) ||
           of_cases.at(sign.case_index) >= abi::kDoubtfulSignsOfOneWording;
  });
}

// A summary may also follow a case directly. It speaks of a case that showed nothing, when an
// earlier one failed with no such word, or with another.
void DropSummaries(std::vector<Sign>& signs) {
  std::set<uint32_t> showing;
  std::set<uint32_t> unjudged;
  std::optional<uint32_t> first_wording;
  std::vector<Sign> kept;
  for (const Sign& sign : signs) {
    if (!sign.is_verdict) {
      if (sign.rank >= SignRank::kLikely) showing.insert(sign.case_index);
      if (sign.rank == SignRank::kSure) unjudged.insert(sign.case_index);
    } else if (!showing.contains(sign.case_index) &&
               (!unjudged.empty() || first_wording.value_or(sign.wording) != sign.wording)) {
      continue;
    } else if (sign.rank >= SignRank::kLikely) {
      first_wording = first_wording.value_or(sign.wording);
      showing.insert(sign.case_index);
      unjudged.erase(sign.case_index);
    }
    kept.push_back(sign);
  }
  signs = std::move(kept);
}

std::set<uint32_t> FailedCases(const std::vector<Sign>& signs) {
  const SignRank best = BestOf(signs);
  std::set<uint32_t> judged;
  std::set<uint32_t> showing;
  std::set<uint32_t> wordings;
  bool is_best_judged = false;
  for (const Sign& sign : signs) {
    if (sign.is_verdict && sign.rank >= SignRank::kLikely) judged.insert(sign.case_index);
    if (sign.rank != best) continue;
    is_best_judged |= sign.is_verdict && sign.rank >= SignRank::kLikely;
    showing.insert(sign.case_index);
    wordings.insert(sign.wording);
  }
  const bool is_ambiguous =
      best == SignRank::kPossible && showing.size() > 1 && wordings.size() > 1;
  if (!is_best_judged && !is_ambiguous) judged.merge(showing);
  return judged;
}

// Of each failed case: its own best signs, and its runner's first word on it.
std::vector<Sign> FailuresAmong(const std::vector<Sign>& signs, const std::set<uint32_t>& failed) {
  std::map<uint32_t, SignRank> best;
  for (const Sign& sign : signs) {
    if (!sign.is_verdict) best[sign.case_index] = std::max(best[sign.case_index], sign.rank);
  }
  std::vector<Sign> failures;
  std::set<uint32_t> judged;
  bool has_case_failed = false;
  for (const Sign& sign : signs) {
    // Between cases, what follows a failure may only report it.
    if (!failed.contains(sign.case_index) || (sign.case_index == 0 && has_case_failed)) continue;
    if (sign.is_verdict ? judged.insert(sign.case_index).second
                        : sign.rank == best[sign.case_index])
      failures.push_back(sign);
    has_case_failed |= sign.case_index != 0;
  }
  return failures;
}

std::vector<Sign> BelievedSigns(const Process& process) {
  const size_t case_count = process.outline.cases.size() - 1;
  const bool is_doubt_allowed = NeedsDoubtfulSigns(process);
  const bool has_left_case = AnyCase(process, HasNotReturned);
  std::vector<Sign> signs = process.outline.signs;
  std::erase_if(signs, [&](const Sign& sign) {
    const bool is_summary =
        sign.case_index == 0 && case_count > 0 && (!sign.follows_calls || has_left_case);
    return is_summary || (sign.rank != SignRank::kSure && !is_doubt_allowed);
  });
  DropCommonWordings(signs, case_count);
  DropSummaries(signs);
  std::set<uint32_t> failed = FailedCases(signs);
  for (const auto& [index, outline] : process.outline.cases) {
    if (index != 0 && HasNotReturned(outline.state)) failed.insert(index);
  }
  return FailuresAmong(signs, failed);
}

std::vector<uint64_t> TicksOfSigns(const Process& process) {
  std::vector<uint64_t> ticks;
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(process.spool);
  if (!file.ok()) return ticks;
  for (const ThreadOutline& thread : process.outline.threads) {
    for (RecordReader records(*file, thread.state.kept); records.Next();) {
      ByteReader body(records.body());
      const auto row = body.Take<abi::Row>();
      if (records.kind() == abi::RecordKind::kRow && row.kind == abi::RowKind::kFailure &&
          body.Take<abi::FailureRecord>().kind == abi::FailureKind::kSign) {
        ticks.push_back(row.ticks);
      }
    }
  }
  return ticks;
}

// A runner that complains after one failed child, and not between another's start and the next
// one's, expected that other to end as it did. This says nothing of children that overlap.
void UnmarkExpectedEndings(Launch& launch, size_t parent) {
  std::vector<Process*> children;
  for (Process& child : launch.processes) {
    if (child.parent != parent || child.outline.header.forked == 0) continue;
    if (!children.empty() &&
        children.back()->outline.header.latest.ticks > child.outline.header.start.ticks) {
      return;
    }
    children.push_back(&child);
  }
  if (std::ranges::count_if(children, &Process::failed) < 2) return;
  std::set<const Process*> complained_of;
  for (const uint64_t ticks : TicksOfSigns(launch.processes[parent])) {
    const auto next = std::ranges::upper_bound(children, ticks, {}, [](const Process* child) {
      return child->outline.header.start.ticks;
    });
    if (next != children.begin() && next[-1]->failed) complained_of.insert(next[-1]);
  }
  // After the last child it may only sum up, which shows no such habit.
  const bool has_habit = complained_of.size() > complained_of.count(children.back());
  if (!has_habit) return;
  for (Process* child : children)
    child->failed &= complained_of.contains(child) || child->outline.HasFailedCase();
}

// What was taken for a case is the runner if it forks several children that each run a case from
// a table or a registry. Its complaints then only report theirs.
std::set<uint32_t> ForkingRunners(const Launch& launch, size_t parent) {
  const auto is_stored = [](const abi::Case& one) { return one.source >= CaseSource::kTable; };
  const SpoolOutline& outline = launch.processes[parent].outline;
  std::set<uint32_t> forking;
  std::set<uint32_t> runners;
  for (const Process& child : launch.processes) {
    if (child.parent != parent || child.outline.header.forked == 0 || !AnyCase(child, is_stored))
      continue;
    const uint32_t index = outline.CaseAt(child.outline.header.start.ticks);
    if (!forking.insert(index).second) runners.insert(index);
  }
  return runners;
}

}  // namespace

void BlameForkedCases(Launch& launch) {
  std::map<size_t, std::set<uint32_t>> runners;
  for (size_t index = 0; index < launch.processes.size(); ++index) {
    const Process& parent = launch.processes[index];
    if (!parent.failed) continue;
    runners[index] = ForkingRunners(launch, index);
    runners[index].insert(0);
    if (!parent.outline.signs.empty() && parent.outline.cases.size() == runners[index].size())
      UnmarkExpectedEndings(launch, index);
  }
  for (Process& child : launch.processes) {
    if (!child.parent || !child.has_trace || child.outline.header.forked == 0) continue;
    Process& parent = launch.processes[*child.parent];
    const auto is_inferred = [](const abi::Case& one) {
      return one.source != CaseSource::kFramework;
    };
    const std::set<uint32_t>& of_runner = runners[*child.parent];
    if (!of_runner.contains(parent.outline.CaseAt(child.outline.header.start.ticks)) ||
        AnyCase(parent, std::not_fn(is_inferred)) || !AnyCase(child, is_inferred)) {
      continue;
    }
    child.failed |=
        BestOf(child.outline.signs) == SignRank::kSure ||
        AnyCase(child, [](const auto& one) { return one.verdict == Verdict::kLeftEarly; });
    // A helper of the runner may be named like a case, so only its own sure signs still count.
    if (parent.outline.cases.size() > of_runner.size() && !child.failed) continue;
    std::erase_if(parent.outline.signs, [&](const Sign& sign) {
      return of_runner.contains(sign.case_index) || sign.is_verdict || sign.rank != SignRank::kSure;
    });
  }
}

void JudgeInferredCases(Process& process) {
  SpoolOutline& outline = process.outline;
  std::set<uint32_t> doubted;
  for (const Sign& sign : outline.signs) {
    if (sign.rank >= (process.failed ? SignRank::kLikely : SignRank::kSure))
      doubted.insert(sign.case_index);
  }
  const bool has_framework =
      AnyCase(process, [](const abi::Case& one) { return one.source == CaseSource::kFramework; });
  outline.signs = process.failed && !has_framework ? BelievedSigns(process) : std::vector<Sign>();

  std::map<uint32_t, uint32_t> own_signs;
  for (const Sign& sign : outline.signs) own_signs[sign.case_index] += sign.is_verdict ? 0 : 1;
  const bool is_accounted_for = process.failed
                                    ? !own_signs.empty() || AnyCase(process, HasNotReturned)
                                    : !process.ending.IsBad();
  for (auto& [index, one] : outline.cases) {
    abi::Case& state = one.state;
    if (const auto found = own_signs.find(index); found != own_signs.end()) {
      if (found->second > 0) state.failures = found->second;
      if (found->second > 0 && state.sure_signs > found->second)
        outline.header.losses[abi::kFailuresNotStored] += state.sure_signs - found->second;
      if (state.verdict == Verdict::kUnknown) state.verdict = Verdict::kFailed;
    } else if (state.source > CaseSource::kOption && state.verdict == Verdict::kUnknown &&
               is_accounted_for && !doubted.contains(index)) {
      state.verdict = Verdict::kPassed;
    }
  }
}

std::vector<std::string> CaseSourcesOf(const Process& process) {
  std::vector<std::string> names;
  for (const auto& [source, name] : {std::pair(CaseSource::kCallByName, "calls by name"),
                                     {CaseSource::kTable, "a table"},
                                     {CaseSource::kRegistration, "their registration"}}) {
    if (AnyCase(process, [wanted = source](const abi::Case& one) { return one.source == wanted; }))
      names.emplace_back(name);
  }
  return names;
}

}  // namespace sensorium::convert
