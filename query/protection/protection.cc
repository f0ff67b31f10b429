// Each run starts the guard, inside bubblewrap's namespaces where there can be any. The guard's
// stdout is a socket, which carries the request one way and the report the other. The guard ends
// the command as soon as this side shuts that socket, and so also when this process is killed.
#include "query/protection/protection.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/base/programs.h"
#include "query/base/status.h"

namespace sensorium {
namespace {

using guard::Isolation;

constexpr int kStopPollMilliseconds = 2;
// A guard that is this late is stuck, as on a file system that does not answer.
constexpr std::chrono::seconds kGuardPatience(30);

class BoundedOutput {
 public:
  void Add(std::string_view chunk) {
    total_ += chunk.size();
    text_ += chunk;
    if (text_.size() > 4 * kHalf) DropMiddle();
  }
  uint64_t total() const { return total_; }
  std::string Take() {
    if (total_ > 2 * kHalf) {
      DropMiddle();
      text_.insert(kHalf, absl::StrCat("\n[", total_ - 2 * kHalf, " bytes left out]\n"));
    }
    return std::move(text_);
  }

 private:
  static constexpr size_t kHalf = size_t{256} << 10;

  void DropMiddle() { text_.erase(kHalf, text_.size() - 2 * kHalf); }

  std::string text_;
  uint64_t total_ = 0;
};

ProtectedEnd::Kind KindOf(guard::Outcome outcome) {
  switch (outcome) {
    case guard::Outcome::kEnded:
      return ProtectedEnd::Kind::kEnded;
    case guard::Outcome::kOutOfTime:
      return ProtectedEnd::Kind::kOutOfTime;
    case guard::Outcome::kOverLimit:
      return ProtectedEnd::Kind::kOverLimit;
    case guard::Outcome::kBlocked:
      return ProtectedEnd::Kind::kBlocked;
    case guard::Outcome::kStopped:
    case guard::Outcome::kNotStarted:
      break;
  }
  return ProtectedEnd::Kind::kStopped;
}

// Reads the command's output until the guard reports.
absl::StatusOr<ProtectedEnd> AwaitReport(pid_t guard_pid, const UniqueFd& control, UniqueFd& pipe,
                                         const Limits& limits,
                                         const std::function<bool()>& should_stop) {
  const auto give_up = std::chrono::steady_clock::now() + limits.time + kGuardPatience;
  BoundedOutput output;
  const auto add = [&](std::string_view chunk) { output.Add(chunk); };
  bool stopping = false;
  std::optional<guard::Report> report;
  while (true) {
    std::array<pollfd, 2> events = {{{control.get(), POLLIN, 0}, {pipe.get(), POLLIN, 0}}};
    poll(events.data(), events.size(), kStopPollMilliseconds);
    if (events[1].revents != 0) ReadPipe(pipe, add);
    if (events[0].revents != 0) {
      report = guard::Receive<guard::Report>(control.get());
      break;
    }
    if (std::chrono::steady_clock::now() > give_up) {
      kill(guard_pid, SIGKILL);
      return absl::DeadlineExceededError("the guard of an experiment did not answer");
    }
    if (!stopping && (output.total() > limits.output_bytes || InterruptSignal() != 0 ||
                      (should_stop && should_stop()))) {
      stopping = true;
      shutdown(control.get(), SHUT_WR);
    }
  }
  while (output.total() <= limits.output_bytes && ReadPipe(pipe, add)) {
  }
  if (!report) {
    const std::string said(absl::StripAsciiWhitespace(output.Take()));
    return absl::UnavailableError(said.empty() ? "the guard of an experiment was killed" : said);
  }
  if (report->outcome == guard::Outcome::kNotStarted) {
    return absl::FailedPreconditionError(report->reason);
  }
  ProtectedEnd end = {.kind = KindOf(report->outcome),
                      .status = WaitStatus::FromWaitStatus(report->wait_status),
                      .reason = report->reason,
                      .output = output.Take()};
  if (output.total() > limits.output_bytes && end.reason.empty()) {
    end.kind = ProtectedEnd::Kind::kOverLimit;
    end.reason = "it printed more than " + guard::SizeText(limits.output_bytes);
  }
  return end;
}

}  // namespace

fs::path Protection::InstalledGuard() {
  return OwnPath().parent_path().parent_path() / "lib/sensorium/guard";
}

absl::StatusOr<Protection> Protection::Choose(const fs::path& guard, const fs::path& bubblewrap) {
  if (!IsFile(guard)) {
    return absl::FailedPreconditionError(
        absl::StrCat("experiments cannot be protected: ", guard.string(),
                     " is missing; install Sensorium again, with lib/sensorium beside bin"));
  }
  Protection protection(guard, bubblewrap);
  if (bubblewrap.empty()) {
    protection.shortfall_ = "bubblewrap is not installed";
  } else {
    for (const Isolation isolation : {Isolation::kPrivateCopy, Isolation::kNamespaces}) {
      // In a user namespace, root would lose its rights to the files of others.
      if (geteuid() == 0 && protection.Try(isolation, false).ok()) return protection;
      const absl::Status tried = protection.Try(isolation, true);
      if (tried.ok()) return protection;
      protection.shortfall_ = std::string(tried.message());
    }
  }
  const absl::Status tried = protection.Try(Isolation::kNone, false);
  if (tried.ok()) return protection;
  return absl::FailedPreconditionError(
      absl::StrCat("experiments cannot be protected here, so none is run: ", tried.message(),
                   "; use Linux 5.9 or later, and in a container allow the seccomp system call"));
}

absl::Status Protection::Try(Isolation isolation, bool user_namespace) {
  isolation_ = isolation;
  user_namespace_ = user_namespace;
  const Command trial = {.arguments = {guard_.string(), guard::kTrialOption}, .directory = "/"};
  SENSORIUM_ASSIGN(const ProtectedEnd end,
                   Run(trial, {}, {.time = kGuardPatience, .memory_bytes = UINT64_MAX}, nullptr));
  // An interrupt says nothing against the protection, and stops every later run too.
  if (end.status.ok() || end.kind == ProtectedEnd::Kind::kStopped) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("a trial failed: ", end.reason, end.output));
}

Arguments Protection::GuardCommand(const fs::path& shared_dir) const {
  if (!has_namespaces()) return {guard_.string()};
  Arguments words = {bubblewrap_.string(), "--unshare-pid", "--unshare-net",
                     "--unshare-ipc",      "--as-pid-1",    "--die-with-parent"};
  const auto add = [&](const Arguments& more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  if (user_namespace_) add({"--unshare-user"});
  add({"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", "/"});
  // The guard mounts the layers itself, since only the newest bubblewrap can, and with no bound on
  // their size. The command gets none of these capabilities.
  if (has_private_copy()) add({"--cap-add", "ALL", "--ro-bind-try", "/dev/shm", "/dev/shm"});
  if (!shared_dir.empty()) {
    add({"--bind", shared_dir.string(),
         has_private_copy() ? guard::kSharedMount : shared_dir.string()});
  }
  add({guard_.string()});
  return words;
}

absl::StatusOr<ProtectedEnd> Protection::Run(const Command& command, const fs::path& shared_dir,
                                             const Limits& limits,
                                             const std::function<bool()>& should_stop) const {
  const guard::Request request = {
      .isolation = isolation_,
      .bounds = {.milliseconds = static_cast<uint64_t>(std::max<int64_t>(limits.time.count(), 0)),
                 .memory_bytes = limits.memory_bytes,
                 .file_bytes = limits.file_bytes,
                 .processes = limits.processes,
                 .threads = limits.threads},
      .directory = Resolved(command.directory.empty() ? "." : command.directory).string(),
      .shared_directory = shared_dir.empty() ? "" : Resolved(shared_dir).string(),
      .arguments = command.arguments,
      .environment = ChangedEnvironment(command.environment)};

  std::array<int, 2> ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  UniqueFd control(ends[0]);
  UniqueFd guards_end(ends[1]);
  Pipe output = MakePipe();
  if (!control.valid() || fcntl(output.reader.get(), F_SETFL, O_NONBLOCK) != 0) {
    return absl::ResourceExhaustedError("cannot make a pipe");
  }
  SENSORIUM_ASSIGN(
      const pid_t pid,
      StartCommand({.arguments = GuardCommand(request.shared_directory), .own_session = true},
                   guards_end.get(), output.writer.get()));
  guards_end.Reset();
  output.writer.Reset();
  guard::Send(control.get(), request);
  absl::StatusOr<ProtectedEnd> end = AwaitReport(pid, control, output.reader, limits, should_stop);
  control.Reset();
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
  return end;
}

}  // namespace sensorium
