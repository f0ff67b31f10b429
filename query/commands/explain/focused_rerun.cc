#include "query/commands/explain/focused_rerun.h"

#include <algorithm>
#include <set>

#include "query/base/status.h"
#include "query/commands/doctor/suspects.h"
#include "query/commands/whatif/setup.h"
#include "query/model/failed_tests.h"

namespace sensorium::query {
namespace {

constexpr int64_t kMostTries = 40;

void RemoveTrace(const trace::Store& store, const std::string& id) {
  const fs::path trace = store.TracePath(id);
  for (const fs::path& companion : trace::CompanionsOf(trace)) RemoveAll(companion).IgnoreError();
  RemoveAll(trace).IgnoreError();
}

absl::StatusOr<bool> HasFailure(const trace::Store& store, const std::string& run,
                                const std::optional<std::string>& failing_case) {
  return Ask(store, run, [&](Recording& rerun) -> absl::StatusOr<bool> {
    return std::ranges::any_of(FindFailedTests(rerun), [&](const FailedTest& test) {
      return !failing_case || (test.task && test.task->name == *failing_case);
    });
  });
}

}  // namespace

absl::StatusOr<FocusedRerun> RerunUntilItFails(const trace::Store& store, RefocusRequest request,
                                               const std::optional<std::string>& failing_case,
                                               std::chrono::milliseconds patience) {
  FocusedRerun found;
  std::optional<std::chrono::steady_clock::time_point> end;
  request.is_quiet = true;
  while (!found.run && found.tries < kMostTries && InterruptSignal() == 0 &&
         (!end || std::chrono::steady_clock::now() < *end)) {
    ShowStatus("recording it again, with statements");
    SENSORIUM_ASSIGN(const RefocusAnswer answer, request.Run(store));
    ShowStatus("");
    ++found.tries;
    end = end.value_or(std::chrono::steady_clock::now() + patience);
    // The other processes of its test are in the original's invocation already.
    for (const std::string& sibling : answer.siblings) RemoveTrace(store, sibling);
    if (!answer.rerun) continue;
    SENSORIUM_ASSIGN(const bool has_failed, HasFailure(store, answer.rerun->id, failing_case));
    if (has_failed && InterruptSignal() == 0) {
      found.run = answer.rerun->id;
      found.verdict = answer.comparison.verdict;
    } else {
      RemoveTrace(store, answer.rerun->id);
      for (const ChildPair& child : answer.children) RemoveTrace(store, child.rerun);
    }
  }
  return found;
}

std::vector<std::string> FocusOfRerun(Recording& original, const FailedTest& test,
                                      const std::vector<RankedFunction>& ranked) {
  std::set<int64_t> code_ids;
  for (size_t rank = 0; rank < std::min(ranked.size(), kSuspectsInText); ++rank) {
    const std::vector<int64_t> ids = CodeOfSuspect(original, ranked[rank].suspect);
    code_ids.insert(ids.begin(), ids.end());
  }
  std::vector<std::string> specs = FocusForValuePath(original, test);
  for (const std::string& spec : FocusSpecsFor(original, code_ids)) specs.push_back(spec);
  return specs;
}

}  // namespace sensorium::query
