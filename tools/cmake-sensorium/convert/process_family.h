// The recorded processes of one launch: who started whom, how each ended, and which of them failed.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_PROCESS_FAMILY_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_PROCESS_FAMILY_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/cmake-sensorium/convert/final_cut.h"
#include "tools/cmake-sensorium/convert/records.h"
#include "tools/cmake-sensorium/convert/spool_outline.h"

namespace sensorium::convert {

struct Ending {
  bool waited = false;
  std::optional<int> status;
  std::optional<int> signal;
  bool replaced = false;  // By exec.
  bool complete = false;

  bool IsBad() const { return !complete || signal || status.value_or(0) != 0; }
  std::string Describe() const;
};

struct UntracedChild {
  std::vector<std::string> argv;  // Empty if it is known only from being waited for.
  uint64_t ticks = 0;
};

struct Process {
  std::filesystem::path spool;
  SpoolOutline outline;
  std::string exe;
  std::vector<std::string> argv;
  std::string run_id;
  Ending ending;
  bool still_running = false;
  bool failed = false;
  bool has_trace = true;
  bool owns_output = false;
  std::optional<size_t> parent;  // The nearest ancestor that has a trace, in the same launch.
  // Such as `server#1/worker#2`: each program's name, and its turn among its siblings of that name.
  std::string place;
  std::vector<UntracedChild> untraced_children;
  std::map<uint32_t, CutUnit> cut;  // By case index.
};

struct Launch {
  std::filesystem::path directory;
  LaunchRecord record;
  std::vector<Process> processes;  // In the order they started.
  std::vector<absl::Status> errors;
};

// Those with traces, in the order of spawning, which processes that start together may not keep.
std::vector<size_t> InSpawnOrder(const Launch& launch);

// Fills in everything but the cut's result.
Launch ReadLaunch(const std::filesystem::path& directory);

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_PROCESS_FAMILY_H_
