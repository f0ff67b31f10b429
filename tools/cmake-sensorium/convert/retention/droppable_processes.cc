#include "tools/cmake-sensorium/convert/retention/droppable_processes.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "query/base/files.h"

namespace sensorium::convert {
namespace {

bool IsSelected(const Process& process) {
  return std::ranges::any_of(process.cut, [](const auto& unit) { return unit.second.selected; });
}

bool EndedWell(const Process& process) {
  return !process.failed && !process.ending.IsBad() && !process.outline.HasFailedCase() &&
         process.outline.header.end != abi::ProcessEnd::kSanitizer;
}

}  // namespace

// Tests that passed go first, oldest first and each one's children before their parents. A test
// that may have failed keeps its own process, its last, and those that started another.
std::vector<const Process*> DroppableProcesses(std::span<const Launch> launches) {
  std::vector<std::tuple<bool, bool, uint64_t, int64_t, const Process*>> ranked;
  for (const Launch& launch : launches) {
    const bool has_passed = launch.record.verdict == "passed" || launch.record.verdict == "skipped";
    std::set<size_t> parents;
    for (const Process& process : launch.processes) {
      if (process.parent) parents.insert(*process.parent);
    }
    for (size_t index = 0; index < launch.processes.size(); ++index) {
      const Process& process = launch.processes[index];
      const abi::Header& header = process.outline.header;
      const bool may_matter = !EndedWell(process) || parents.contains(index) ||
                              header.pid == launch.record.pid ||
                              index + 1 == launch.processes.size();
      if (process.still_running || IsSelected(process) || (!has_passed && may_matter)) continue;
      const Process& dated_by = has_passed ? launch.processes.front() : process;
      ranked.emplace_back(!has_passed, !process.outline.statements.empty(),
                          dated_by.outline.header.start.monotonic_ns, -static_cast<int64_t>(index),
                          &process);
    }
  }
  std::ranges::sort(ranked);
  std::vector<const Process*> processes;
  processes.reserve(ranked.size());
  for (const auto& entry : ranked) processes.push_back(std::get<const Process*>(entry));
  return processes;
}

uint64_t DropProcessesToFit(std::span<const Launch> launches, int64_t max_bytes,
                            int64_t smallest_trace) {
  constexpr int64_t kForEachFailure = 2 << 20;
  const auto need_of = [&](const Process& process) {
    return static_cast<int64_t>(process.outline.header.charged_bytes) + smallest_trace;
  };
  int64_t needed = 0;
  int64_t for_evidence = 0;
  for (const Launch& launch : launches) {
    for (const Process& process : launch.processes) {
      if (process.has_trace) needed += need_of(process);
      if (process.failed) for_evidence = std::min(for_evidence + kForEachFailure, max_bytes / 4);
    }
  }
  uint64_t dropped = 0;
  if (needed + for_evidence <= max_bytes) return dropped;
  for (const Process* process : DroppableProcesses(launches)) {
    // With nothing else in the way, a process that fills the room alone still gets its trace.
    if (needed + for_evidence <= max_bytes || needed == need_of(*process)) break;
    if (!process->has_trace || !RemoveAll(process->spool).ok()) continue;
    needed -= need_of(*process);
    ++dropped;
  }
  return dropped;
}

}  // namespace sensorium::convert
