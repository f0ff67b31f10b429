#include "query/commands/diff/verdict_changes.h"

#include <deque>
#include <map>

namespace sensorium::query {
namespace {

// A case that nothing judged, or that never ended, goes by its process.
std::string VerdictOfCase(const trace::Task& task, const trace::RunMeta& meta) {
  if (!task.verdict) return meta.IsMarkedFailed() ? "failed" : "unfinished";
  return *task.verdict == "unknown" && meta.IsMarkedPassed() ? "passed" : *task.verdict;
}

}  // namespace

std::vector<VerdictChange> FindVerdictChanges(const Side& a, const Side& b,
                                              const std::optional<std::string>& only_task,
                                              bool same_command) {
  const trace::RunMeta& meta_a = a.recording().meta();
  const trace::RunMeta& meta_b = b.recording().meta();
  std::map<std::string, std::deque<const trace::Task*>> in_b;
  for (const auto& [id, task] : b.recording().outline().tasks()) {
    if (task.is_test_case) in_b[task.name].push_back(&task);
  }
  std::vector<VerdictChange> changes;
  for (const auto& [id, task] : a.recording().outline().tasks()) {
    std::deque<const trace::Task*>& namesakes = in_b[task.name];
    if (namesakes.empty() || task.name != only_task.value_or(task.name)) continue;
    VerdictChange change = {task.name, VerdictOfCase(task, meta_a),
                            VerdictOfCase(*namesakes.front(), meta_b)};
    namesakes.pop_front();
    const bool is_undecided = change.a == "unknown" || change.b == "unknown";
    if (change.a != change.b && (!is_undecided || change.a == "failed" || change.b == "failed"))
      changes.push_back(std::move(change));
  }
  if (changes.empty() && !only_task && same_command && meta_a.has_verdict && meta_b.has_verdict &&
      !meta_a.snapshot && !meta_b.snapshot && meta_a.failed != meta_b.failed) {
    changes.push_back(
        {std::nullopt, meta_a.failed ? "failed" : "passed", meta_b.failed ? "failed" : "passed"});
  }
  return changes;
}

}  // namespace sensorium::query
