// Starting other programs, waiting for them, and passing on a request to stop.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "query/base/files.h"

namespace sensorium {

using Arguments = std::vector<std::string>;
// A variable with no value is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct WaitStatus {
  int code = -1;   // -1 if it died of a signal.
  int signal = 0;  // 0 if it exited.

  static WaitStatus FromWaitStatus(int status);
  bool ok() const { return code == 0; }
  int AsShellStatus() const { return signal != 0 ? 128 + signal : code; }
};

struct Command {
  Arguments arguments;
  fs::path directory = {};  // Empty for the current one.
  EnvironmentChanges environment = {};
  bool keep_stdin = false;  // Otherwise it reads /dev/null.
  // With `on_output` set, it receives stdout, and stderr too unless `keep_stderr`.
  std::function<void(std::string_view)> on_output = nullptr;
  bool keep_stderr = false;
  std::function<void(pid_t)> on_start = nullptr;
  // For programs that would leave their children running if they alone were interrupted.
  bool interrupt_descendants = false;
  // With `on_output`: stdout goes nowhere and only stderr is received; the pipe is a terminal.
  bool discard_stdout = false;
  bool on_terminal = false;
  bool own_session = false;  // And so its own process group.
};

// Leaves the waiting to the caller. A descriptor of -1 leaves that stream as it is.
absl::StatusOr<pid_t> StartCommand(const Command& command, int stdout_fd, int stderr_fd);

// Fails only if the program could not be started. It gets SIGTERM if this process is killed.
absl::StatusOr<WaitStatus> RunCommand(const Command& command);

struct CapturedOutput {
  WaitStatus status;
  std::string text;  // stdout and stderr together.
};
// Stops keeping the text once it has `enough_bytes`.
absl::StatusOr<CapturedOutput> CaptureOutput(Command command, size_t enough_bytes = SIZE_MAX);

// `root` and everything that it started, parents first.
std::vector<pid_t> ProcessTree(pid_t root);
// The processes of a session that have not ended.
std::vector<pid_t> SessionMembers(pid_t session);
// Those that were started with this NAME=value in their environment, and have not ended.
std::vector<pid_t> ProcessesWithVariable(const std::string& variable);

// Replaces this process. Returns errno if that fails.
int Exec(const std::string& program, const Arguments& arguments);

// This process's variables as NAME=value, with the changes made.
Arguments ChangedEnvironment(const EnvironmentChanges& changes);

// Empty if PATH has no such program.
fs::path FindOnPath(std::string_view name);
// Empty if the variable is not set.
std::string GetEnvironment(const char* name);

// While one exists, SIGINT, SIGTERM and SIGHUP end the command being waited for, not this process.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  std::vector<int> caught_;
};

// The last signal that an InterruptScope caught, or 0.
int InterruptSignal();

// Turns a stream of chunks into whole lines, without their newlines.
class LineSplitter {
 public:
  void Feed(std::string_view chunk, const std::function<void(std::string_view)>& on_line);

 private:
  std::string pending_;
};

}  // namespace sensorium
