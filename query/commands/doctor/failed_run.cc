#include "query/commands/doctor/failed_run.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "query/model/scope.h"
#include "query/model/unwound_tests.h"

namespace sensorium::query {
namespace {

using trace::InvocationMember;

std::vector<FailedTest> FailedCasesOf(const InvocationMember& member) {
  const auto recording = Recording::Open(member.run);
  if (!recording.ok()) return {};
  std::vector<FailedTest> tests = FindFailures(**recording);
  std::erase_if(tests, [](const FailedTest& test) { return !test.task; });
  return tests;
}

// The failed run itself, unless it forks for each test: then the first child whose test failed.
// Such a parent may have the cases too, with only their verdicts.
const InvocationMember* RunWithFailedCase(const std::vector<InvocationMember>& family,
                                          const InvocationMember& failed) {
  const std::vector<FailedTest> own = FailedCasesOf(failed);
  const auto has_cause = [](const FailedTest& test) {
    return test.failure.kind != trace::Failure::Kind::kVerdict;
  };
  if (std::ranges::any_of(own, has_cause)) return &failed;
  for (const InvocationMember& child : family) {
    if (child.meta.parent_run != failed.run.run.id || !child.meta.IsMarkedFailed()) continue;
    if (const InvocationMember* found = RunWithFailedCase(family, child)) return found;
  }
  return own.empty() ? nullptr : &failed;
}

}  // namespace

std::vector<FailedTest> FindFailures(Recording& recording) {
  std::vector<FailedTest> tests = FindFailedTests(recording);
  if (!tests.empty() || recording.language().HasVerdicts()) return tests;
  if (std::optional<FailedTest> process = FailureOfProcess(recording))
    tests.push_back(*std::move(process));
  return tests;
}

std::vector<InvocationMember> FamilyOf(const trace::Store& store, const trace::ResolvedRun& run) {
  const auto recording = Recording::Open(run);
  if (!recording.ok()) return {};
  const trace::RunMeta& meta = (*recording)->meta();
  if (const auto invocation = meta.invocation) return trace::MembersOf(store, *invocation);
  std::vector<InvocationMember> family = {{run, meta}};
  for (const trace::ChildRun& child : (*recording)->details().child_runs) {
    const auto resolved = trace::ResolveRun(store, child.run_id);
    if (!resolved.ok()) continue;
    const auto opened = Recording::Open(*resolved);
    if (opened.ok()) family.push_back({*resolved, (*opened)->meta()});
  }
  return family;
}

const InvocationMember* ChooseFailedRun(const std::vector<InvocationMember>& family,
                                        const std::optional<std::string>& task) {
  std::set<std::optional<std::string>> failed;
  for (const InvocationMember& member : family) {
    if (member.meta.IsMarkedFailed()) failed.insert(member.run.run.id);
  }
  const InvocationMember* second_best = nullptr;
  for (const InvocationMember& member : std::views::reverse(family)) {
    const bool is_failed = failed.contains(member.run.run.id);
    if (!task && is_failed && !failed.contains(member.meta.parent_run)) {
      const InvocationMember* with_case = RunWithFailedCase(family, member);
      return with_case != nullptr ? with_case : &member;
    }
    if (!task && (!failed.empty() || member.meta.parent_run)) continue;
    const auto recording = Recording::Open(member.run);
    if (!recording.ok()) continue;
    if (task && !Scope::Select(**recording, task, std::nullopt).ok()) continue;
    if (!FindFailures(**recording).empty()) return &member;
    if (second_best == nullptr && (task || DoubtAboutVerdict(**recording))) second_best = &member;
  }
  return second_best;
}

}  // namespace sensorium::query
