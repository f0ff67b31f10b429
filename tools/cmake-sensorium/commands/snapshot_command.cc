#include <algorithm>
#include <chrono>
#include <iostream>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/process.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/commands/live_commands.h"
#include "tools/cmake-sensorium/convert/live/live_invocation.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

using convert::FoundSpool;
using convert::LiveInvocation;

// Processes of one invocation that are running.
struct RunningProcesses {
  std::unique_ptr<LiveInvocation> invocation;
  std::vector<FoundSpool> spools;
};

bool Contains(const std::vector<pid_t>& pids, pid_t pid) {
  return std::ranges::count(pids, pid) > 0;
}

// Only those among `pids`, if any are given.
RunningProcesses RunningIn(std::unique_ptr<LiveInvocation> invocation,
                           const std::vector<pid_t>& pids) {
  std::vector<FoundSpool> spools = invocation->FindNewSpools();
  std::erase_if(spools, [&](const FoundSpool& spool) {
    return !spool.is_running || (!pids.empty() && !Contains(pids, spool.pid));
  });
  return {std::move(invocation), std::move(spools)};
}

std::vector<RunningProcesses> AllRunning(const trace::Store& store) {
  std::vector<RunningProcesses> all;
  for (auto& invocation : LiveInvocation::AllIn(store.SpoolsDirectory(), store))
    all.push_back(RunningIn(std::move(invocation), {}));
  return all;
}

// The process itself if it is recorded; or else, if it is a driver or lies under one, that driver's
// recorded processes under it. They may belong to any store.
std::optional<RunningProcesses> RunningAt(pid_t pid, const trace::Store& store) {
  const std::vector<pid_t> tree = ProcessTree(pid);
  for (const pid_t member : tree) {
    const std::optional<fs::path> spool = convert::SpoolOf(member);
    if (!spool) continue;
    std::unique_ptr<LiveInvocation> invocation = LiveInvocation::Holding(*spool, store);
    if (member == pid) return RunningIn(std::move(invocation), {pid});
    const std::optional<pid_t> driver = invocation->Driver();
    if (driver && Contains(ProcessTree(*driver), pid))
      return RunningIn(std::move(invocation), tree);
  }
  return std::nullopt;
}

absl::Status NothingToTake(pid_t pid, const trace::Store& store) {
  std::vector<pid_t> running;
  for (const auto& [invocation, spools] : AllRunning(store)) {
    const std::optional<pid_t> driver = invocation->Driver();
    if (driver && spools.empty() && (pid == 0 || pid == driver)) {
      return Problem(absl::StrCat("no recorded program is running under the driver, process ",
                                  *driver, ", at this moment"),
                     "It may be building or converting; try again.");
    }
    for (const FoundSpool& spool : spools) running.push_back(spool.pid);
  }
  const std::string cause =
      pid == 0 ? "no recorded program is running in the store " + store.root().string()
      : convert::StartTimeOf(pid)
          ? absl::StrCat("process ", pid,
                         " is not recorded, and no driver runs a recorded program under it")
          : absl::StrCat("process ", pid, " is not running");
  return Problem(cause, running.empty() ? "Start one with `cmake-sensorium run`, `test` or `exec`; "
                                          "`sensorium runs` lists those that have ended."
                                        : "These recorded processes are running: " +
                                              absl::StrJoin(running, ", "));
}

// The program needs the disk too.
void LimitSize(convert::ConversionContext& conversion) {
  const uint64_t most = conversion.invocation.value_or(convert::InvocationRecord{}).max_bytes;
  std::error_code unknown;
  const uint64_t room = fs::space(conversion.store.root(), unknown).available / 2;
  conversion.bytes_left = static_cast<int64_t>(std::min(most, room));
  if (room < most) conversion.ceiling = abi::kDiskFull;
}

// Returns the run ids. All are read before any is written, so that they show nearly one moment.
absl::StatusOr<std::vector<std::string>> Take(const RunningProcesses& processes,
                                              const std::string& id) {
  convert::ConversionContext& conversion = processes.invocation->conversion();
  conversion.snapshot_id = id;
  LimitSize(conversion);
  LiveInvocation::RunIds run_ids;
  for (const FoundSpool& spool : processes.spools)
    run_ids[spool.path] = trace::NewRunId(std::chrono::system_clock::now());
  std::vector<std::unique_ptr<convert::LiveTrace>> traces;
  for (const FoundSpool& spool : processes.spools) {
    std::unique_ptr<convert::LiveTrace> trace = processes.invocation->Open(spool, run_ids);
    if (trace == nullptr) continue;
    SENSORIUM_TRY(trace->Read(convert::LiveTrace::kEverything).status());
    if (trace->process().still_running) traces.push_back(std::move(trace));
  }
  std::vector<std::string> written;
  for (const auto& trace : traces) {
    const convert::Process& process = trace->process();
    SENSORIUM_ASSIGN(const convert::TraceSummary summary,
                     trace->Write(conversion.store.TracePath(process.run_id), /*is_last=*/true));
    Say(absl::StrCat("snapshot ", summary.run_id, " of ", summary.program, " (pid ",
                     process.outline.header.pid, "), which runs on: ", summary.calls,
                     " calls so far, ", summary.events, " events"));
    std::cout << summary.run_id << '\n' << std::flush;
    written.push_back(summary.run_id);
  }
  for (const absl::Status& error : conversion.secrets.WithholdCopies()) SENSORIUM_TRY(error);
  return written;
}

}  // namespace

int SnapshotCommand(const Options& options) {
  const trace::Store store(trace::Store::DefaultRoot());
  std::vector<RunningProcesses> all;
  if (options.pid == 0) {
    all = AllRunning(store);
  } else if (std::optional<RunningProcesses> processes = RunningAt(options.pid, store)) {
    all.push_back(*std::move(processes));
  }
  std::vector<std::string> written;
  for (const RunningProcesses& processes : all) {
    if (processes.spools.empty()) continue;
    if (const absl::Status status = store.PrepareForWriting(); !status.ok())
      return ReportFailure(status);
    const auto run_ids = Take(processes, trace::NewRunId(std::chrono::system_clock::now()));
    if (!run_ids.ok()) return ReportFailure(run_ids.status());
    written.insert(written.end(), run_ids->begin(), run_ids->end());
  }
  if (written.empty()) return ReportFailure(NothingToTake(options.pid, store));
  Say("next: sensorium doctor " + written.back());
  return 0;
}

}  // namespace sensorium::driver
