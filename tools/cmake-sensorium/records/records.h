// What the driver and the launcher know and a spool does not. Both are kept beside the spools, so
// that `convert` can finish the work of a driver that was killed:
//
//   <store>/spools/<invocation id>/invocation.json
//                                  control              (rt/abi/control.h)
//                                  withheld.jsonl       (secret_ledger.h)
//                                  <launch>/launch.jsonl
//                                           command.json
//                                           output      (output_log.h)
//                                           *.spool
//                                           *.waits     (one beside a spool)
//                                           rerun/
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/records/thread_waits.h"

namespace sensorium::convert {

inline constexpr uint64_t kDefaultMaxBytes = uint64_t{4} << 30;

// Which test cases are stored as they run.
enum class Retain : uint8_t {
  kFailures,  // Of a large suite only the first and the small ones. A failure is run again.
  kCases,     // Every one, up to the limit for a case.
  kAll,
};

// In a launch's directory: the spools and the control file of its second run.
inline constexpr char kRerunDirectory[] = "rerun";

// One command of the driver.
struct InvocationRecord {
  std::string id;                    // Shaped like a run id.
  std::vector<std::string> command;  // As typed, starting with "cmake-sensorium".
  std::string cwd;
  std::string source_dir;
  std::string build_dir;   // The user's tree.
  std::string compiler;    // For display, such as "clang 19.1.7".
  std::string symbolizer;  // The path of llvm-symbolizer, or empty.
  std::string build_type;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  Retain retain = Retain::kCases;
  uint64_t max_bytes = kDefaultMaxBytes;
  std::string case_name;              // --case
  std::vector<std::string> test_fns;  // --test-fn
  std::vector<std::string> focus;
  std::string window;
  std::string refocus_of;
  double stop_after = 0;
  double timeout_scale = 0;
  int64_t driver_pid = 0;
  uint64_t driver_start = 0;  // Tells the driver from a later process with its pid.
};

// One command that the driver started and waited for: a ctest test, a `run` target or the build.
// Saved before the command starts, again once it has a pid, and again as more becomes known.
struct LaunchRecord {
  std::string test_name;  // Empty unless ctest started it.
  std::string verdict;    // ctest's: "passed", "failed", "timeout", "skipped"; empty if unknown.
  bool is_build = false;  // Programs that the build runs leave a trace only if they fail.
  int64_t pid = 0;
  int exit_status = -1;  // -1 unless it was seen to exit.
  int exit_signal = 0;   // 0 unless it was seen to die of a signal.
  double end_ts = 0;     // Seconds since the epoch; 0 unless it was seen to end.
  double start_ts = 0;
  double verdict_ts = 0;  // The nearest thing to an end that a test which timed out has.
  bool on_terminal = false;
  bool stdin_watched = false;
  bool stdin_consumed = false;
  // As its wait told; until then, as last sampled. 0 if neither has happened.
  uint64_t cpu_ns = 0;
  uint64_t peak_bytes = 0;
};

// What a launch started, for the case that it leaves no spool to say so.
struct CommandRecord {
  std::vector<std::string> argv;
  std::string cwd;
  std::map<std::string, std::string> environment;
};

// What the threads of one recorded process were last seen to wait for.
struct WaitsRecord {
  bool operator==(const WaitsRecord&) const = default;

  bool is_last_moment = false;  // Otherwise they may have gone on for up to a second.
  std::vector<SeenWait> waits = {};
};

// Creates `directory` (mode 0700) with its invocation.json and control file.
absl::Status CreateInvocation(const std::filesystem::path& directory,
                              const InvocationRecord& record);
absl::StatusOr<InvocationRecord> LoadInvocation(const std::filesystem::path& directory);

// Adds a line, and the last whole one counts. Replacing a file would make ext4 write it to disk.
absl::Status SaveLaunch(const std::filesystem::path& launch_directory, const LaunchRecord& record);
absl::StatusOr<LaunchRecord> LoadLaunch(const std::filesystem::path& launch_directory);

// Stands for the launch of a test that ctest failed without starting it, as for a missing file.
absl::Status SaveUnstartedTest(const std::filesystem::path& invocation_directory,
                               const std::string& name, double now);

// With this process's directory and environment.
absl::Status SaveCommand(const std::filesystem::path& launch_directory,
                         const std::vector<std::string>& argv);
absl::StatusOr<CommandRecord> LoadCommand(const std::filesystem::path& launch_directory);

absl::Status SaveWaits(const std::filesystem::path& spool, const WaitsRecord& record);
absl::StatusOr<WaitsRecord> LoadWaits(const std::filesystem::path& spool);

}  // namespace sensorium::convert
