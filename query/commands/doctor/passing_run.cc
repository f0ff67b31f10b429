#include "query/commands/doctor/passing_run.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/command/parameter.h"
#include "query/commands/diff/divergence.h"
#include "query/commands/diff/side.h"
#include "query/model/checkouts.h"
#include "query/trace/store/run_index.h"

namespace sensorium::query {
namespace {

constexpr int kRunsSearched = 1000;

Stream StreamOf(const Side& side, const trace::Task* task) {
  if (task == nullptr) return side.main_thread();
  const auto found = std::ranges::find(side.tasks(), task->id, &Stream::id);
  return found != side.tasks().end() ? *found : Stream{Stream::Role::kTask, task->id, task->name};
}

std::string Label(const Branch& branch) {
  if (!branch.step) return branch.ended ? "no further step" : "a step that was not stored";
  return absl::StrCat("e", branch.step->event_id, " ", branch.step->kind, " ",
                      branch.step->qualname);
}

Comparison Compare(Recording& failed, const trace::Task* its_case, Recording& passed,
                   const trace::Task* same_case, const Window& window) {
  Side here(failed);
  Side there(passed);
  const Stream mine = StreamOf(here, its_case);
  const Stream theirs = StreamOf(there, same_case);
  Comparison comparison = {passed.header().id};
  // Edits are why a test starts to fail, and they may move functions.
  const FunctionKeys keys = PairFunctions(here, there, /*ignore_moves=*/true);
  const bool same_hash =
      here.hashes_all_calls() && mine.hash == theirs.hash && mine.steps == theirs.steps;
  const std::optional<Divergence> found =
      same_hash ? std::nullopt
                : FindDivergence({here, mine, keys.a}, {there, theirs, keys.b}, keys.places,
                                 Evidence::kStepsAndHashes, /*context=*/1);
  // That a test goes another way once it has failed says nothing.
  const bool is_after_failure =
      found &&
      (found->IsExact()
           ? found->a.ended || (found->a.step && found->a.step->event_id > window.last_event_id)
           : !found->common.empty() && found->common.back().event_id >= window.last_event_id);
  Suggestion command("diff", {passed.header().reference, failed.header().reference});
  if (its_case != nullptr) command.Flag("--task", its_case->name);
  if (found && !is_after_failure) {
    comparison.step = found->step;
    comparison.latest_step = found->latest_step;
    if (found->a.step || found->b.step) {
      comparison.call_here = Label(found->a);
      comparison.call_there = Label(found->b);
    }
  }
  // diff refuses a run that was cut short, and a name that several cases share.
  const auto is_unique = [](const Side& side, const Stream& stream) {
    return stream.role != Stream::Role::kTask ||
           std::ranges::count(side.tasks(), stream.name, &Stream::name) == 1;
  };
  if (ReasonsNotToCompare(here, there).empty() && is_unique(here, mine) &&
      is_unique(there, theirs)) {
    comparison.command = command.Text() + " --values";
  }
  return comparison;
}

// What can be told without opening the trace.
bool MayBeSameTest(const trace::RunListing& other, const trace::RunListing& failed) {
  const auto name_of = [](const trace::RunListing& run) {
    return std::filesystem::path(run.exe.value_or("")).filename();
  };
  const bool is_sibling = failed.invocation && other.invocation == failed.invocation;
  return !other.parent_run && (!is_sibling || other.argv == failed.argv) &&
         name_of(other) == name_of(failed);
}

// A run of another checkout may also be the later one, as when it was made to compare with.
std::optional<Comparison> CompareWithNewest(const trace::Store& store, Recording& recording,
                                            const Window& window, bool in_other_checkout) {
  const trace::RunMeta& meta = recording.meta();
  const trace::Task* task = recording.outline().FindTask(window.task_id);
  if (task == nullptr && !recording.outline().tasks().empty()) return std::nullopt;
  const std::vector<trace::StoredRun> runs =
      store.ListRuns().value_or(std::vector<trace::StoredRun>());
  trace::RunIndex index(store);
  for (int searched = 0; const trace::StoredRun& run : std::views::reverse(runs)) {
    if (!MayBeSameTest(index.Of(run).meta, meta)) continue;
    if (++searched > kRunsSearched) break;
    const auto opened = Recording::Open({run, run.id, {}});
    if (!opened.ok()) continue;
    Recording& other = **opened;
    const bool is_candidate =
        in_other_checkout ? IsSameProgramElsewhere(recording, other)
                          : other.meta().exe == meta.exe && other.meta().start_ts < meta.start_ts;
    if (!is_candidate || other.meta().fingerprint_algorithm != meta.fingerprint_algorithm ||
        other.header().snapshot_of || !other.reader().CountsAllCalls()) {
      continue;
    }
    const trace::Task* same = nullptr;
    for (const auto& [id, each] : other.outline().tasks()) {
      // A home-made case has no verdict of its own.
      const bool passed =
          each.verdict == "passed" || (each.verdict == "unknown" && other.meta().IsMarkedPassed());
      if (task != nullptr && each.name == task->name && passed) same = &each;
    }
    const bool passed_as_a_whole = task == nullptr && other.outline().tasks().empty() &&
                                   other.meta().IsMarkedPassed() &&
                                   RanSameCommand(recording, other);
    if (same == nullptr && !passed_as_a_whole) continue;
    const Comparison comparison = Compare(recording, task, other, same, window);
    return other.reader().status().ok() ? std::optional(comparison) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Comparison> CompareWithPassingRun(const trace::Store& store, Recording& recording,
                                                const Window& window) {
  std::optional<Comparison> comparison =
      CompareWithNewest(store, recording, window, /*in_other_checkout=*/false);
  return comparison ? comparison
                    : CompareWithNewest(store, recording, window, /*in_other_checkout=*/true);
}

}  // namespace sensorium::query
