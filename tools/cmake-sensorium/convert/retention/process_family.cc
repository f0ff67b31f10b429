// The spools of a launch are taken in the order of their starts. Pids are used again, so a
// process's parent is the latest earlier one with the pid of its nearest recorded ancestor, and a
// program that replaced another by exec counts as that one's child. How a process ended is what it
// said itself, overruled by whoever waited for it.
//
// Failure is then decided from parents to children, since a child that dies may be what a test asks
// for: it has failed only if its parent did too.
#include "tools/cmake-sensorium/convert/retention/process_family.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <ranges>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "query/trace/store/store.h"
#include "rt/abi/retention.h"
#include "tools/cmake-sensorium/convert/retention/inferred_verdicts.h"
#include "tools/cmake-sensorium/convert/retention/mpi_rank.h"
#include "tools/cmake-sensorium/convert/retention/quoted_processes.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;
using abi::ProcessEnd;
using abi::Verdict;

absl::StatusOr<Process> ReadProcess(const fs::path& spool) {
  absl::StatusOr<SpoolFile> file = SpoolFile::Open(spool);
  if (!file.ok()) return file.status();
  Process process;
  process.spool = spool;
  process.outline = SpoolOutline::Read(*file);
  ProcessDescription description = ReadDescription(*file, process.outline);
  process.exe = std::move(description.exe);
  process.argv = std::move(description.argv);
  process.mpi_rank = MpiRankIn(description.environment);
  process.run_id = RunIdOf(file->header());
  process.still_running =
      file->header().end == ProcessEnd::kNotSeen && IsStillMapped(file->header(), spool);
  return process;
}

// Whoever waited for a process: the driver, or a recorded parent. Keyed by pid and time.
using Waits = std::map<std::pair<int32_t, uint64_t>, abi::ChildEnd>;

Waits WaitsIn(const Launch& launch) {
  Waits waits;
  for (const Process& process : launch.processes) {
    for (const abi::ChildEnd& end : process.outline.child_ends) waits[{end.pid, end.ticks}] = end;
  }
  if (const LaunchRecord& record = launch.record; record.end_ts != 0) {
    const auto pid = static_cast<int32_t>(record.pid);
    waits[{pid, UINT64_MAX}] = {pid,
                                record.exit_status,
                                record.exit_signal,
                                0,
                                0,
                                nullptr,
                                {record.cpu_ns, record.peak_bytes}};
  }
  return waits;
}

ProcessEnding EndingOf(const abi::Header& header, const Waits& waits, bool was_replaced) {
  ProcessEnding ending = OwnEnding(header);
  ending.replaced |= was_replaced;
  ending.complete |= was_replaced;
  const auto found = waits.lower_bound({header.pid, header.start.ticks});
  ending.waited = !was_replaced && found != waits.end() && found->second.pid == header.pid;
  if (!ending.waited) return ending;
  const abi::ChildEnd& end = found->second;
  ending.usage = end.usage;
  ending.status = end.exit_status >= 0 ? std::optional(end.exit_status) : std::nullopt;
  ending.signal = end.signal != 0 ? std::optional(end.signal) : std::nullopt;
  // These stop a program from outside; any other signal is the program's own ending.
  ending.complete |= end.signal != SIGKILL && end.signal != SIGINT && end.signal != SIGTERM;
  return ending;
}

// A harness that forks for each test judges it by how the child ends.
void JudgeCaseByEnding(Process& process) {
  const ProcessEnding& ending = process.ending;
  if (!ending.signal && !ending.status) return;
  for (auto& [index, outline] : process.outline.cases) {
    abi::Case& state = outline.state;
    if (state.expects_end == 0 || state.verdict != Verdict::kRunning) continue;
    process.ended_as_expected = state.expected_signal != 0 ? ending.signal == state.expected_signal
                                                           : ending.status == state.expected_status;
    state.verdict = process.ended_as_expected ? Verdict::kPassed : Verdict::kFailed;
  }
}

// Also in a case that never ended, or outside any.
bool FailedAnAssertion(const Process& process) {
  return process.outline.HasFailedCase() ||
         std::ranges::any_of(process.outline.cases, [](const auto& entry) {
           const abi::Case& state = entry.second.state;
           return state.failures > 0 && (state.index == 0 || state.verdict == Verdict::kRunning);
         });
}

bool WentWrong(const Process& process) {
  return (process.ending.IsBad() && !process.ended_as_expected) || FailedAnAssertion(process) ||
         process.outline.header.end == ProcessEnd::kSanitizer;
}

// An image that replaced another by exec is that one's child.
void Link(Launch& launch) {
  std::map<int32_t, size_t> latest_with_pid;
  std::vector<bool> replaced(launch.processes.size());
  for (size_t index = 0; index < launch.processes.size(); ++index) {
    Process& process = launch.processes[index];
    const abi::Header& header = process.outline.header;
    const auto earlier = latest_with_pid.find(header.pid);
    if (earlier != latest_with_pid.end() && header.forked == 0 &&
        (launch.processes[earlier->second].outline.header.end == ProcessEnd::kExec ||
         launch.processes[earlier->second].outline.header.end == ProcessEnd::kNotSeen)) {
      replaced[earlier->second] = true;
      process.parent = earlier->second;
    }
    for (const int32_t ancestor : header.ancestors) {
      const auto found = latest_with_pid.find(ancestor);
      if (!process.parent && found != latest_with_pid.end()) process.parent = found->second;
    }
    latest_with_pid[header.pid] = index;
  }
  const Waits waits = WaitsIn(launch);
  for (size_t index = 0; index < launch.processes.size(); ++index) {
    Process& process = launch.processes[index];
    process.ending = EndingOf(process.outline.header, waits, replaced[index]);
    JudgeCaseByEnding(process);
    // A fork that only went on to exec did nothing of its own.
    process.has_trace = !(process.outline.header.forked != 0 && process.ending.replaced &&
                          process.outline.Calls() == 0);
    if (process.parent && !launch.processes[*process.parent].has_trace) {
      process.parent = launch.processes[*process.parent].parent;
    }
  }
}

// A child's death is what a death test asks for, so it counts only if its parent minded.
bool ParentFailedToo(const Process& parent, const Process& child) {
  if (parent.ending.replaced) return true;
  const uint32_t during = parent.outline.CaseAt(child.outline.header.start.ticks);
  return parent.failed &&
         (during == 0 || parent.outline.cases.at(during).state.verdict != Verdict::kPassed);
}

// When one rank fails, the launcher of an MPI job kills the others.
void UnmarkKilledRanks(Launch& launch) {
  const auto was_only_killed = [](const Process& one) {
    return one.mpi_rank && !one.ending.complete && !one.outline.HasFailedCase();
  };
  const bool has_failed_rank = std::ranges::any_of(launch.processes, [&](const Process& one) {
    return one.mpi_rank && one.failed && !was_only_killed(one);
  });
  for (Process& process : launch.processes)
    process.failed &= !has_failed_rank || !was_only_killed(process);
}

void MarkFailedProcesses(Launch& launch) {
  const std::string& verdict = launch.record.verdict;
  if (verdict == "skipped") return;
  for (Process& process : launch.processes) {
    // A bad ending may be what the test asks for, but exit 0 does not undo a failed assertion.
    const bool went_wrong = verdict == "passed" ? !process.parent && !process.ending.IsBad() &&
                                                      FailedAnAssertion(process)
                                                : WentWrong(process);
    process.failed =
        process.has_trace && went_wrong &&
        (!process.parent || ParentFailedToo(launch.processes[*process.parent], process));
  }
  UnmarkKilledRanks(launch);
  if ((verdict == "failed" ||
       (verdict.empty() && launch.record.exit_status > 0 && !launch.record.is_build)) &&
      std::ranges::none_of(launch.processes, &Process::failed)) {
    for (const auto& [index, example] : FindQuotedProcesses(launch)) {
      launch.processes[index].failed = true;
      launch.processes[index].example = example;
    }
  }
  // ctest may fail a test for its output, or for not failing.
  if (!verdict.empty() && verdict != "passed" &&
      std::ranges::none_of(launch.processes, &Process::failed)) {
    for (Process& process : launch.processes) process.failed = process.has_trace && !process.parent;
  }
}

// The launch's output goes with the process that was waited for, or else with its first.
void AssignOutput(Launch& launch) {
  auto owner = std::ranges::find_if(launch.processes, [&](const Process& one) {
    return one.has_trace && one.ending.waited && one.outline.header.pid == launch.record.pid;
  });
  if (owner == launch.processes.end())
    owner = std::ranges::find_if(launch.processes, &Process::failed);
  if (owner == launch.processes.end())
    owner = std::ranges::find_if(launch.processes, &Process::has_trace);
  if (owner != launch.processes.end()) owner->owns_output = launch.record.pid != 0;
}

void AssignPlaces(Launch& launch) {
  std::map<std::string, int> turns;
  for (const size_t index : InSpawnOrder(launch)) {
    Process& process = launch.processes[index];
    const std::string name =
        absl::StrCat(process.parent ? launch.processes[*process.parent].place + "/" : "",
                     fs::path(process.exe).filename().string(),
                     process.mpi_rank ? absl::StrCat("[", *process.mpi_rank, "]") : "");
    process.place = absl::StrCat(name, "#", ++turns[name]);
  }
}

void ListUntracedChildren(Launch& launch) {
  std::set<int32_t> accounted_for;
  std::map<int32_t, uint64_t> last_traced_start;
  for (const Process& process : launch.processes) {
    const abi::Header& header = process.outline.header;
    accounted_for.insert(header.pid);
    if (process.has_trace && header.forked == 0) last_traced_start[header.pid] = header.start.ticks;
    for (const abi::ChildStart& start : process.outline.child_starts) {
      accounted_for.insert(start.pid);
    }
  }
  for (Process& process : launch.processes) {
    // A fork without a trace went straight on to exec, on its parent's behalf.
    Process& starter =
        !process.has_trace && process.parent ? launch.processes[*process.parent] : process;
    const int32_t own_pid = process.outline.header.pid;
    for (const abi::ChildStart& start : std::views::reverse(process.outline.child_starts)) {
      const auto traced = last_traced_start.find(start.pid);
      // A spawned child may be under way before its start is noted; an exec's cannot.
      const bool has_trace = traced != last_traced_start.end() &&
                             (start.pid != own_pid || traced->second > start.ticks);
      if (start.pid < 0 || has_trace) continue;
      const size_t size = std::min<size_t>(start.command_size, sizeof start.command);
      starter.untraced_children.push_back(
          {absl::StrSplit(std::string(start.command, size == 0 ? 0 : size - 1), '\0'),
           start.ticks});
    }
    for (const abi::ChildEnd& end : process.outline.child_ends) {
      if (accounted_for.insert(end.pid).second)
        starter.untraced_children.push_back({{}, end.ticks});
    }
  }
}

}  // namespace

std::string RunIdOf(const abi::Header& header) {
  const std::chrono::nanoseconds start(header.start_realtime_ns);
  std::string id = trace::NewRunId(std::chrono::system_clock::time_point(start));
  id.resize(id.rfind('-') + 1);
  return id +
         absl::StrFormat("%05x%x", header.start_realtime_ns / 1000 % 1'000'000, header.pid & 15);
}

ProcessEnding OwnEnding(const abi::Header& header) {
  ProcessEnding ending;
  ending.replaced = header.end == ProcessEnd::kExec;
  ending.complete = header.end != ProcessEnd::kNotSeen;
  if (header.end == ProcessEnd::kExit) ending.status = header.end_code;
  if (header.end == ProcessEnd::kSignal) ending.signal = header.end_code;
  return ending;
}

bool IsStillMapped(const abi::Header& header, const fs::path& spool) {
  return SpoolOf(header.pid).value_or("").filename() == spool.filename();
}

void PrepareCut(Process& process) {
  JudgeInferredCases(process);
  auto& cases = process.outline.cases;
  for (auto& [index, outline] : cases) {
    if (outline.state.verdict != Verdict::kLeftEarly) continue;
    outline.state.verdict = process.failed ? Verdict::kFailed : Verdict::kUnknown;
    if (!process.failed) outline.state.failures = 0;
  }
  const auto is_failing = [&](const abi::Case& state) {
    return state.index != 0 && (state.verdict == Verdict::kFailed ||
                                (process.failed && state.verdict == Verdict::kRunning));
  };
  const bool cases_explain_it =
      std::ranges::any_of(cases, [&](const auto& entry) { return is_failing(entry.second.state); });
  for (const auto& [index, outline] : cases) {
    process.cut[index] = {
        .failing = is_failing(outline.state) || (index == 0 && process.failed && !cases_explain_it),
        .selected = outline.state.selected != 0,
        .cost = abi::CaseCost(outline.rows, outline.bytes),
        .failures = outline.state.failures,
        .weight = outline.weight,
        .roots_weight = outline.roots_weight,
        .is_small = outline.state.stored_events <= abi::kSmallCaseEvents,
        .is_cut_short = outline.state.is_cut_short != 0};
  }
}

std::vector<size_t> InSpawnOrder(const Launch& launch) {
  std::vector<size_t> order;
  for (size_t index = 0; index < launch.processes.size(); ++index) {
    if (launch.processes[index].has_trace) order.push_back(index);
  }
  // Counted from the launch's own, pids keep their order when they wrap around.
  std::ranges::sort(order, {}, [&](size_t index) {
    return std::pair(
        static_cast<uint32_t>(launch.processes[index].outline.header.pid - launch.record.pid),
        index);
  });
  return order;
}

std::string ProcessEnding::Describe() const {
  if (signal) return absl::StrCat("signal ", *signal);
  if (status) return absl::StrCat("exit ", *status);
  return complete ? "exit unwitnessed" : "killed";
}

Launch ReadSpools(const fs::path& directory) {
  Launch launch{directory, LoadLaunch(directory).value_or(LaunchRecord{}), {}, {}};
  for (const fs::path& path : ListDirectory(directory)) {
    if (path.extension() != abi::kSpoolSuffix) continue;
    absl::StatusOr<Process> process = ReadProcess(path);
    if (process.ok()) {
      launch.processes.push_back(*std::move(process));
    } else {
      launch.errors.push_back(process.status());
    }
  }
  std::ranges::sort(launch.processes, {},
                    [](const Process& one) { return one.outline.header.start.monotonic_ns; });
  return launch;
}

Launch Judged(Launch launch) {
  Link(launch);
  MarkFailedProcesses(launch);
  BlameForkedCases(launch);
  ListUntracedChildren(launch);
  for (Process& process : launch.processes) {
    if (launch.record.is_build && !process.failed) process.has_trace = false;
    if (process.parent && !launch.processes[*process.parent].has_trace) process.parent.reset();
    // Only now has the parent's inferred case a verdict.
    if (process.parent) {
      const Process& parent = launch.processes[*process.parent];
      process.failed &= ParentFailedToo(parent, process);
      process.parents_case = parent.outline.CaseAt(process.outline.header.start.ticks);
    }
    if (process.has_trace) PrepareCut(process);
  }
  AssignOutput(launch);
  AssignPlaces(launch);
  return launch;
}

Launch ReadLaunch(const fs::path& directory) { return Judged(ReadSpools(directory)); }

}  // namespace sensorium::convert
