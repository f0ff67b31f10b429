// The recorded processes of one launch: who started whom, how each ended, and which of them failed.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/convert/retention/final_cut.h"
#include "tools/cmake-sensorium/convert/spool/spool_outline.h"
#include "tools/cmake-sensorium/records/proc_files.h"
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::convert {

struct ProcessEnding {
  bool waited = false;
  std::optional<int> status;
  std::optional<int> signal;
  bool replaced = false;  // By exec.
  bool complete = false;
  abi::Usage usage{};  // As the wait told.

  bool IsBad() const { return !complete || signal || status.value_or(0) != 0; }
  std::string Describe() const;
};

struct UntracedChild {
  std::vector<std::string> argv;  // Empty if it is known only from being waited for.
  uint64_t ticks = 0;
};

// That a process was read before its invocation's conversion.
struct LiveReading {
  bool is_snapshot = false;  // Otherwise the trace is only for `tail` or `anatomy` to read.
  std::string run_id;        // Of the trace that its ending will leave.
  // If it was running:
  abi::Usage usage{};
  std::map<int64_t, ThreadStatus> threads;
  std::vector<SeenWait> waits;
};

struct Process {
  bool IsSeenRunning() const { return live_reading && still_running; }
  bool IsOnlyLookedAt() const { return live_reading && !live_reading->is_snapshot; }

  std::filesystem::path spool;
  SpoolOutline outline;
  std::string exe;
  std::vector<std::string> argv;
  std::optional<uint32_t> mpi_rank;  // A rank's children have it too.
  std::string run_id;
  ProcessEnding ending;
  bool ended_as_expected = false;  // By its test case, however badly.
  bool still_running = false;
  std::optional<LiveReading> live_reading;
  bool failed = false;
  std::string example;  // What a script's report of its failure calls it.
  bool has_trace = true;
  bool is_only_counted = false;  // It passed, in a large suite, and none of its cases is stored.
  bool keeps_last_calls = true;  // If it ended badly.
  bool owns_output = false;
  std::optional<size_t> parent;  // The nearest ancestor that has a trace, in the same launch.
  uint32_t parents_case = 0;     // The one that started it.
  // Such as `server#1/worker#2`: each program's name, and its turn among its siblings of that name.
  std::string place;
  std::vector<UntracedChild> untraced_children;
  std::map<uint32_t, CutUnit> cut;    // By case index.
  std::filesystem::path first_spool;  // If `spool` is that of a rerun, which stands in for it.
  bool rerun_differed = false;
};

struct Launch {
  std::filesystem::path directory;
  LaunchRecord record;
  std::vector<Process> processes;  // In the order they started.
  std::vector<absl::Status> errors;
};

// Those with traces, in the order of spawning, which processes that start together may not keep.
std::vector<size_t> InSpawnOrder(const Launch& launch);

// The same spool always gets the same id, so converting it again replaces its trace.
std::string RunIdOf(const abi::Header& header);

// As the process itself saw it.
ProcessEnding OwnEnding(const abi::Header& header);

// Whether the process that wrote this spool is still there.
bool IsStillMapped(const abi::Header& header, const std::filesystem::path& spool);

// Makes `process.cut` from its outline, without the result.
void PrepareCut(Process& process);

// Fills in everything but the cut's result.
Launch ReadLaunch(const std::filesystem::path& directory);
// Its two halves.
Launch ReadSpools(const std::filesystem::path& directory);
Launch Judged(Launch launch);

}  // namespace sensorium::convert
