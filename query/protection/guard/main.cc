// lib/sensorium/guard: the parent of one experiment. It starts the command under a seccomp filter,
// rules on each call that could reach the outside, and samples what the command uses. However that
// ends, it kills every process, removes what they wrote, and only then reports.
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <string_view>
#include <tuple>

#include "query/protection/guard/filter.h"
#include "query/protection/guard/messages.h"
#include "query/protection/guard/processes.h"
#include "query/protection/guard/start.h"
#include "query/protection/guard/usage.h"

namespace sensorium::guard {
namespace {

constexpr uint64_t kSampleMilliseconds = 10;
// Since Linux 6.6, a call and its ruling can stay on one processor.
constexpr unsigned long kSetListenerFlags = SECCOMP_IOW(4, __u64);
constexpr unsigned long kWakeInStep = 1;

uint64_t Milliseconds(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

// Returns a report if the call ends the command.
std::optional<Report> AnswerCall(int listener, const Request& request, OwnFiles& files) {
  seccomp_notif notice = {};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return std::nullopt;
  Call call(notice, request, files);
  Ruling ruling = RuleOn(notice.data.nr, call);
  if (call.is_hidden()) ruling = Ruling::Block("make a call whose arguments may not be read");

  seccomp_notif_resp answer = {.id = notice.id, .val = 0, .error = 0, .flags = 0};
  switch (ruling.kind) {
    case Ruling::Kind::kAllow:
      answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
      break;
    case Ruling::Kind::kFail:
      answer.error = -ruling.number;
      break;
    case Ruling::Kind::kGive: {
      seccomp_notif_addfd gift = {};
      gift.id = notice.id;
      gift.srcfd = ruling.number;
      gift.newfd_flags = ruling.close_on_exec ? O_CLOEXEC : 0;
      answer.val = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
      if (answer.val < 0) answer.error = -errno;
      close(ruling.number);
      break;
    }
    case Ruling::Kind::kBlock:
      // What was read of a caller that has since died means nothing.
      if (ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice.id) != 0) return std::nullopt;
      return Report{Outcome::kBlocked, ruling.reason};
    case Ruling::Kind::kOverLimit:
      return Report{Outcome::kOverLimit, ruling.reason};
  }
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  return std::nullopt;
}

// Returns a report if the command is among the children that have ended.
std::optional<Report> ReapChildren(int signals, pid_t command) {
  signalfd_siginfo signal = {};
  std::ignore = read(signals, &signal, sizeof signal);
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
    if (child == command && !WIFSTOPPED(status)) return Report{Outcome::kEnded, "", status};
  }
  return std::nullopt;
}

Report Watch(int control, const Started& command, const Request& request, OwnFiles& files) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  const int signals = signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK);
  ioctl(command.listener, kSetListenerFlags, kWakeInStep);
  std::array<pollfd, 3> events = {
      {{signals, POLLIN, 0}, {control, POLLIN, 0}, {command.listener, POLLIN, 0}}};
  auto& [child, stop, call] = events;

  const uint64_t deadline = Milliseconds(CLOCK_MONOTONIC) + request.bounds.milliseconds;
  uint64_t next_sample = Milliseconds(CLOCK_MONOTONIC) + kSampleMilliseconds;
  while (true) {
    const uint64_t now = Milliseconds(CLOCK_MONOTONIC);
    const uint64_t wake = std::max(now, std::min(next_sample, deadline));
    poll(events.data(), events.size(), static_cast<int>(wake - now));
    if (child.revents != 0) {
      if (auto report = ReapChildren(signals, command.pid)) return *report;
    }
    if (stop.revents != 0) return {Outcome::kStopped};
    if ((call.revents & POLLIN) != 0) {
      if (auto report = AnswerCall(command.listener, request, files)) return *report;
    } else if (call.revents != 0) {
      call.fd = -1;
    }
    if (now >= deadline) return {Outcome::kOutOfTime};
    if (now >= next_sample) {
      const uint64_t before = Milliseconds(CLOCK_THREAD_CPUTIME_ID);
      const std::string excess = ExceededBound(request, files);
      if (!excess.empty()) return {Outcome::kOverLimit, excess};
      // Many files or processes make a sample slow, and it must not take the command's time.
      const uint64_t cost = Milliseconds(CLOCK_THREAD_CPUTIME_ID) - before;
      next_sample = Milliseconds(CLOCK_MONOTONIC) + std::max(kSampleMilliseconds, 4 * cost);
    }
  }
}

Report Guard(int control, const Request& request, const sigset_t& signal_mask) {
  if (request.isolation != Isolation::kNone && getpid() != 1) {
    return {Outcome::kNotStarted, "bubblewrap made no namespaces"};
  }
  OwnFiles files;
  Failure failure = AdoptOrphans();
  if (failure.empty()) failure = files.Prepare(request);
  if (!failure.empty()) return {Outcome::kNotStarted, failure};

  const Started command = Start(request, files, signal_mask);
  Report report = command.failure.empty() ? Watch(control, command, request, files)
                                          : Report{Outcome::kNotStarted, command.failure};
  KillOwnProcesses();
  // It may have ended because its layers were full.
  if (report.outcome == Outcome::kEnded && files.Bytes() > request.bounds.file_bytes) {
    return {Outcome::kOverLimit, TooManyFileBytes(request.bounds)};
  }
  return report;
}

int Main() {
  // Only the end of the control socket ends the guard, since it must clean up first.
  sigset_t all;
  sigset_t signal_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &signal_mask);
  std::signal(SIGCHLD, SIG_DFL);

  for (const std::string& name : NamesIn("/proc/self/fd")) {
    if (const int inherited = std::stoi(name); inherited > STDERR_FILENO) close(inherited);
  }
  const int control = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // If `sensorium` had no stdin, the one that it opened for the guard was closed by the exec.
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) std::ignore = open("/dev/null", O_RDONLY);
  const std::optional<Request> request = Receive<Request>(control);
  if (!request) return EXIT_FAILURE;
  Send(control, Guard(control, *request, signal_mask));
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace sensorium::guard

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == sensorium::guard::kTrialOption) return EXIT_SUCCESS;
  return sensorium::guard::Main();
}
