// The reasons why two runs cannot be compared.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/list.h"
#include "query/commands/diff/side.h"

namespace sensorium::query {
namespace {

constexpr size_t kTasksNamed = 20;

std::string NameOf(const Side& side, const char* label) {
  return absl::StrCat(label, " (", side.recording().header().id, ")");
}

bool RanTasks(const Side& side) {
  return !side.tasks().empty() || !side.recording().outline().tasks().empty();
}

void AddReasonsOf(const Side& side, const char* label, std::vector<std::string>& reasons) {
  const trace::RunMeta& meta = side.recording().meta();
  if (side.recording().header().incomplete) {
    reasons.push_back(NameOf(side, label) + " is INCOMPLETE: its streams may stop short");
  }
  for (const trace::DroppedWrites& lost : meta.Dropped()) {
    if (lost.count < 1) continue;
    reasons.push_back(absl::StrFormat("%s dropped at least %.0f write(s) (%s)", NameOf(side, label),
                                      lost.count, lost.key));
  }
  for (const auto& [name, count] : meta.LossesAmong({trace::Loss::kCallsWithoutRoom})) {
    // In release 0.1 it also counts calls after a thread's end, which every run makes alike.
    for (const char* limit : {"max_bytes", "disk_full"}) {
      if (!meta.HitLimit(limit)) continue;
      reasons.push_back(absl::StrCat(NameOf(side, label), " dropped ", count,
                                     " call(s) from its hashes for lack of room (", limit, ")"));
    }
  }
  for (const auto& [name, count] : meta.LossesAmong({trace::Loss::kThreadsMerged})) {
    reasons.push_back(absl::StrCat(NameOf(side, label), " merged ", count,
                                   " thread(s) into others for lack of room"));
  }
  if (side.tasks_are_apart() && RanTasks(side) && side.tasks().empty()) {
    reasons.push_back(NameOf(side, label) + " ran tasks and has no task fingerprints");
  }
}

}  // namespace

std::vector<std::string> ReasonsNotToCompare(const Side& a, const Side& b) {
  std::vector<std::string> reasons;
  AddReasonsOf(a, "A", reasons);
  AddReasonsOf(b, "B", reasons);
  const auto algorithm = [](const Side& side) {
    return side.hashes_all_calls() ? side.recording().meta().fingerprint_algorithm.value_or("?")
                                   : "format 4's own";
  };
  if (algorithm(a) != algorithm(b)) {
    reasons.push_back(absl::StrCat("their fingerprint algorithms differ: A has ", algorithm(a),
                                   " and B has ", algorithm(b), "; record both with one recorder"));
  }
  if (a.tasks_are_apart() != b.tasks_are_apart() && (RanTasks(a) || RanTasks(b))) {
    const auto basis = [](const Side& side) {
      return side.tasks_are_apart() ? "per-task" : "per-thread";
    };
    reasons.push_back(absl::StrCat("tasks ran, and the fingerprint bases differ: A is ", basis(a),
                                   " and B is ", basis(b)));
  }
  return reasons;
}

std::vector<Stream> SelectTasks(const Side& side, const char* label, const std::string& name,
                                bool allow_several, std::vector<std::string>& reasons) {
  if (side.recording().language().IsAutomaticTaskName(name)) {
    reasons.push_back(absl::StrCat("in ", NameOf(side, label), " '", name,
                                   "' is a default name, given by order of creation, so it"
                                   " identifies no task"));
    return {};
  }
  std::vector<Stream> selected;
  std::set<std::string> names;
  for (const auto& [id, task] : side.recording().outline().tasks()) {
    names.insert(task.name);
    if (task.name == name && side.tasks().empty()) {
      selected.push_back({Stream::Role::kTask, id, name});
    }
  }
  for (const Stream& task : side.tasks()) {
    if (task.name == name) selected.push_back(task);
  }
  if (selected.empty()) {
    reasons.push_back(absl::StrCat(
        NameOf(side, label), " has no task named '", name, "'; ",
        names.empty() ? "it ran none"
                      : "it has " + text::ShortList({names.begin(), names.end()}, kTasksNamed)));
  } else if (selected.size() > 1 && !allow_several) {
    reasons.push_back(
        absl::StrCat(NameOf(side, label), " has ", selected.size(), " tasks named '", name, "'"));
  }
  return selected;
}

}  // namespace sensorium::query
