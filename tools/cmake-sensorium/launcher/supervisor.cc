#include "tools/cmake-sensorium/launcher/supervisor.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "tools/cmake-sensorium/records/proc_files.h"

namespace sensorium::driver {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kGracePeriod(2);
constexpr std::chrono::milliseconds kSamplePeriod(1000);
constexpr int kGracePollMilliseconds = 50;
// A pipe holds at most 1 MiB, so this many reads take all that an ended program wrote, and a
// leftover process that keeps writing cannot hold us up.
constexpr int kMaxFinalReads = 256;

int OrphanedSignal() { return SIGRTMAX; }

}  // namespace

Supervisor::Supervisor() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE,
                           SIGXFSZ, SIGCHLD, SIGWINCH, OrphanedSignal()}) {
    sigaddset(&handled, signal);
  }
  sigprocmask(SIG_BLOCK, &handled, &original_mask_);
  // With SIGCHLD ignored there would be no status to wait for.
  const struct sigaction default_action = {};
  sigaction(SIGCHLD, &default_action, &original_child_action_);
  signals_.Reset(signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC));
  prctl(PR_SET_PDEATHSIG, OrphanedSignal());
}

void Supervisor::PrepareChild() const {
  // ctest ends a test that is out of time by killing the launcher.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

WaitStatus Supervisor::Wait(
    pid_t child, OutputRelay& relay, StdinWatch& input, WaitSampler& waits, double stop_after,
    const std::function<void(const abi::Usage&, bool has_ended)>& on_usage) const {
  std::optional<Clock::time_point> deadline;
  if (stop_after > 0) {
    deadline = Clock::now() + std::chrono::milliseconds(std::lround(stop_after * 1000));
  }
  bool interrupted = false;
  bool killed = false;
  int status = 0;
  rusage usage = {};
  Clock::time_point next_sample = Clock::now() + kSamplePeriod;
  while (wait4(child, &status, WNOHANG, &usage) == 0) {
    if (Clock::now() >= next_sample) {
      on_usage(convert::UsageOf(child), false);
      if (!killed) waits.Sample(/*before_kill=*/false);
      next_sample = Clock::now() + kSamplePeriod;
    }
    std::vector<pollfd> events = relay.Events();
    events.push_back({signals_.get(), POLLIN, 0});
    events.push_back(input.Event());
    poll(events.data(), events.size(),
         deadline || !signals_.valid() ? kGracePollMilliseconds : kSamplePeriod.count());
    relay.Pump();
    input.Check();
    for (signalfd_siginfo info = {}; read(signals_.get(), &info, sizeof info) > 0;) {
      const int signal = static_cast<int>(info.ssi_signo);
      const auto sender = static_cast<pid_t>(info.ssi_pid);
      interrupted |= signal == SIGINT;
      if (signal == OrphanedSignal()) {
        if (!interrupted) kill(child, SIGTERM);
        deadline = Clock::now() + kGracePeriod;
      } else if (signal == SIGWINCH) {
        relay.FollowWindowSize();
        kill(child, SIGWINCH);  // It may have asked for the size before we had passed it on.
      } else if (info.ssi_code == SI_USER && sender != child && sender != getpid()) {
        // What the terminal or the child sends to the process group has reached it already.
        kill(child, signal);
      }
    }
    if (deadline && Clock::now() >= *deadline) {
      if (!std::exchange(killed, true)) waits.Sample(/*before_kill=*/true);
      for (const pid_t process : ProcessTree(child)) kill(process, SIGKILL);
    }
  }
  for (int reads = 0; reads < kMaxFinalReads && relay.Pump(); ++reads) {
  }
  input.Check();
  on_usage(abi::UsageIn(usage), true);
  return WaitStatus::FromWaitStatus(status);
}

void RelayForLeftoverProcesses(OutputRelay& relay) {
  relay.StopFollowingFiles();
  if (relay.Events().empty() || fork() != 0) return;
  close(STDIN_FILENO);
  for (std::vector<pollfd> events; !(events = relay.Events()).empty(); relay.Pump()) {
    relay.ReleaseUnusedDestinations();
    poll(events.data(), events.size(), kSamplePeriod.count());
    relay.StopFollowingFiles();
  }
  _exit(0);
}

void EndAs(const WaitStatus& status) {
  if (status.signal != 0) {
    prctl(PR_SET_DUMPABLE, 0);  // Our core file would replace the program's.
    std::signal(status.signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, status.signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    kill(getpid(), status.signal);
  }
  _exit(status.AsShellStatus());
}

}  // namespace sensorium::driver
