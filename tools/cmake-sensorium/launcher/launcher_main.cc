// lib/sensorium/launcher; see launch.h.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/status.h"
#include "tools/cmake-sensorium/launcher/ctest_variables.h"
#include "tools/cmake-sensorium/launcher/hand_over.h"
#include "tools/cmake-sensorium/launcher/launch.h"
#include "tools/cmake-sensorium/launcher/supervisor.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// Leaves only the variables that ctest gave the test (ctest_preload.cc).
void TakeTestsVariables() {
  char** kept = environ;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (**variable == kForTheTest) *kept++ = *variable + 1;
  }
  *kept = nullptr;
}

[[noreturn]] void ExecCommand(const LaunchRequest& request) {
  Arguments command = request.command;
  if (request.test_name.empty() && fs::path(command[0]).has_parent_path())
    command[0] = Normalized(command[0]);
  const int error = Exec(command[0], command);
  Say(absl::StrCat("cannot start ", command[0], ": ", std::strerror(error)));
  // WILL_FAIL or PASS_REGULAR_EXPRESSION could make a pass of any exit code, but not of a signal.
  EndAs(request.test_name.empty() ? WaitStatus{.code = kDriverFailure}
                                  : WaitStatus{.signal = SIGKILL});
}

// Names sort in the order of starting.
fs::path NewLaunchDirectory(const LaunchRequest& request) {
  const std::chrono::microseconds now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::steady_clock::now().time_since_epoch());
  return request.invocation_dir / absl::StrFormat("launch-%016d-%d", now.count(), getpid());
}

void AddToIndex(const fs::path& index, const fs::path& launch_dir) {
  if (index.empty()) return;
  const UniqueFd fd(open(index.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  WriteAll(fd.get(), launch_dir.filename().string() + "\n");
}

[[noreturn]] void Launch(const LaunchRequest& request) {
  if (!request.test_name.empty()) TakeTestsVariables();
  if (HandOverIfWanted(request)) EndAs({.code = 0});
  const fs::path directory = NewLaunchDirectory(request);
  convert::LaunchRecord record;
  record.test_name = request.test_name;
  record.start_ts = SecondsSinceEpoch();
  record.on_terminal = isatty(STDOUT_FILENO) != 0;
  const absl::Status created =
      mkdir(directory.c_str(), 0700) == 0
          ? convert::SaveLaunch(directory, record)
          : absl::ErrnoToStatus(errno, "cannot create " + directory.string());
  if (!created.ok()) {
    Say(absl::StrCat("not recording: ", created.message()));
    ExecCommand(request);
  }
  UniqueFd lock = LockDirectory(directory);
  if (!request.test_name.empty()) convert::SaveCommand(directory, request.command).IgnoreError();
  AddToIndex(request.index, directory);

  const Supervisor supervisor;
  convert::OutputLogWriter log(directory, request.log_limit);
  OutputRelay relay(log);
  // Saved at once, since ctest ends a test that is out of time by killing this process.
  StdinWatch input([&] {
    record.stdin_consumed = true;
    convert::SaveLaunch(directory, record).IgnoreError();
  });
  record.stdin_watched = input.can_tell();
  const pid_t child = fork();
  if (child < 0) {
    Say(absl::StrCat("cannot start ", request.command[0], ": ", std::strerror(errno)));
    EndAs({.signal = SIGKILL});
  }
  if (child == 0) {
    supervisor.PrepareChild();
    relay.AttachProgram();
    for (const auto& [name, value] : RecordingEnvironment(directory)) {
      setenv(name.c_str(), value.value_or("").c_str(), 1);
    }
    ExecCommand(request);
  }
  relay.AttachRelay();
  record.pid = child;
  convert::SaveLaunch(directory, record).IgnoreError();

  const auto on_usage = [&](const abi::Usage& usage, bool has_ended) {
    record.cpu_ns = usage.cpu_ns;
    record.peak_bytes = usage.peak_bytes;
    if (!has_ended) convert::SaveLaunch(directory, record).IgnoreError();
  };
  WaitSampler waits(directory);
  const WaitStatus status =
      supervisor.Wait(child, relay, input, waits, request.stop_after, on_usage);
  SaveEnding(directory, status, record);
  lock.Reset();
  RelayForLeftoverProcesses(relay);
  if (request.test_name.empty() || !LacksSelectedCase(directory)) EndAs(status);
  // Its status says only that it ran nothing. This line makes ctest count it as skipped.
  WriteAll(STDOUT_FILENO, absl::StrCat("\n", kCaseAbsentLine, "\n"));
  EndAs({.code = 0});
}

}  // namespace
}  // namespace sensorium::driver

int main(int argc, char** argv) {
  using namespace sensorium;
  using namespace sensorium::driver;
  if (const auto request = ParseLaunchRequest({argv + 1, argv + argc})) Launch(*request);
  Say("launcher is for cmake-sensorium to run");
  return kDriverFailure;
}
