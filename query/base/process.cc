#include "query/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/status.h"

namespace sensorium {
namespace {

constexpr int kPollMilliseconds = 20;
constexpr size_t kMaxLineBytes = 65536;

std::atomic<int> interrupt_signal = 0;
std::atomic<int> signal_to_forward = 0;

void OnInterrupt(int signal, siginfo_t* info, void* /*context*/) {
  interrupt_signal = signal;
  // The terminal signals the whole process group; anyone else may have signalled only us.
  if (info->si_code != SI_KERNEL) signal_to_forward = signal;
}

std::vector<char*> PointersTo(const Arguments& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec in a process that may have had threads, so it allocates nothing.
bool PrepareChild(const Command& command, int stdout_fd, int stderr_fd) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (!command.keep_stdin && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0) {
    return false;
  }
  if (command.own_session) setsid();
  if (stdout_fd >= 0) dup2(stdout_fd, STDOUT_FILENO);
  if (stderr_fd >= 0) dup2(stderr_fd, STDERR_FILENO);
  return command.directory.empty() || chdir(command.directory.c_str()) == 0;
}

struct ProcessStat {
  pid_t pid = 0;
  char state = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
};

std::vector<ProcessStat> AllProcesses() {
  std::vector<ProcessStat> processes;
  for (const fs::path& entry : ListDirectory("/proc")) {
    ProcessStat process;
    if (!absl::SimpleAtoi(entry.filename().string(), &process.pid)) continue;
    const std::string stat = ReadFile(entry / "stat").value_or("");
    std::istringstream after_name(stat.substr(stat.rfind(')') + 1));
    if (after_name >> process.state >> process.parent >> process.group >> process.session) {
      processes.push_back(process);
    }
  }
  return processes;
}

void ForwardInterrupt(const Command& command, pid_t pid) {
  const int signal = signal_to_forward.exchange(0);
  if (signal == 0) return;
  for (const pid_t target : command.interrupt_descendants ? ProcessTree(pid) : std::vector{pid}) {
    kill(target, signal);
  }
}

}  // namespace

WaitStatus WaitStatus::FromWaitStatus(int status) {
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.code = WEXITSTATUS(status)};
}

// Not posix_spawn: glibc's leaves two signals ignored, which the recorded program would inherit.
absl::StatusOr<pid_t> StartCommand(const Command& command, int stdout_fd, int stderr_fd) {
  const Arguments environment = ChangedEnvironment(command.environment);
  const std::vector<char*> argv = PointersTo(command.arguments);
  const std::vector<char*> envp = PointersTo(environment);
  Pipe failure = MakePipe();
  const pid_t pid = failure.reader.valid() ? fork() : -1;
  int error = errno;
  if (pid == 0) {
    if (PrepareChild(command, stdout_fd, stderr_fd)) execvpe(argv[0], argv.data(), envp.data());
    error = errno;
    WriteAll(failure.writer.get(), {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(EXIT_FAILURE);
  }
  if (pid > 0) {
    failure.writer.Reset();
    if (read(failure.reader.get(), &error, sizeof error) != sizeof error) return pid;
    waitpid(pid, nullptr, 0);
  }
  const bool lacks_directory = !command.directory.empty() && !IsDirectory(command.directory);
  return absl::ErrnoToStatus(error, lacks_directory ? "cannot enter " + command.directory.string()
                                                    : "cannot start " + command.arguments[0]);
}

absl::StatusOr<WaitStatus> RunCommand(const Command& command) {
  auto [reader, writer] = !command.on_output    ? Pipe{}
                          : command.on_terminal ? MakePseudoTerminal()
                                                : MakePipe();
  if (command.on_output && fcntl(reader.get(), F_SETFL, O_NONBLOCK) != 0) {
    return absl::ResourceExhaustedError("cannot make a pipe");
  }
  const UniqueFd nowhere(command.discard_stdout ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1);
  SENSORIUM_ASSIGN(const pid_t pid,
                   StartCommand(command, nowhere.valid() ? nowhere.get() : writer.get(),
                                command.keep_stderr ? -1 : writer.get()));
  writer.Reset();
  if (command.on_start) command.on_start(pid);

  // Waits for the process and not for the pipe, which a daemon that it started may keep open.
  // Where the kernel has no pidfd, the poll's timeout stands in.
  const UniqueFd exit_notice(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  int status = 0;
  while (true) {
    const pid_t waited = waitpid(pid, &status, WNOHANG);
    if (waited == pid) break;
    if (waited < 0) return absl::ErrnoToStatus(errno, "cannot wait for " + command.arguments[0]);
    ForwardInterrupt(command, pid);
    std::array<pollfd, 2> events = {{{reader.get(), POLLIN, 0}, {exit_notice.get(), POLLIN, 0}}};
    poll(events.data(), events.size(), kPollMilliseconds);
    ReadPipe(reader, command.on_output);
  }
  while (ReadPipe(reader, command.on_output)) {
  }
  return WaitStatus::FromWaitStatus(status);
}

absl::StatusOr<CapturedOutput> CaptureOutput(Command command, size_t enough_bytes) {
  CapturedOutput captured;
  command.on_output = [&](std::string_view chunk) {
    if (captured.text.size() < enough_bytes) captured.text += chunk;
  };
  SENSORIUM_ASSIGN(captured.status, RunCommand(command));
  return captured;
}

std::vector<pid_t> ProcessTree(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  for (const ProcessStat& process : AllProcesses()) children.emplace(process.parent, process.pid);
  std::vector<pid_t> tree = {root};
  for (size_t i = 0; i < tree.size(); ++i) {
    for (auto [it, end] = children.equal_range(tree[i]); it != end; ++it)
      tree.push_back(it->second);
  }
  return tree;
}

std::vector<pid_t> SessionMembers(pid_t session) {
  std::vector<pid_t> members;
  for (const ProcessStat& process : AllProcesses()) {
    if (process.session == session && process.state != 'Z') members.push_back(process.pid);
  }
  return members;
}

std::vector<pid_t> ProcessesWithVariable(const std::string& variable) {
  const std::string entry = '\0' + variable + '\0';
  std::vector<pid_t> found;
  for (const ProcessStat& process : AllProcesses()) {
    const std::string variables =
        '\0' + ReadFile(absl::StrCat("/proc/", process.pid, "/environ")).value_or("");
    if (absl::StrContains(variables, entry)) found.push_back(process.pid);
  }
  return found;
}

int Exec(const std::string& program, const Arguments& arguments) {
  execvp(program.c_str(), PointersTo(arguments).data());
  return errno;
}

Arguments ChangedEnvironment(const EnvironmentChanges& changes) {
  Arguments variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!changes.contains(std::string(variable.substr(0, variable.find('='))))) {
      variables.emplace_back(variable);
    }
  }
  for (const auto& [name, value] : changes) {
    if (value) variables.push_back(absl::StrCat(name, "=", *value));
  }
  return variables;
}

fs::path FindOnPath(std::string_view name) {
  const Arguments directories = absl::StrSplit(GetEnvironment("PATH"), ':', absl::SkipEmpty());
  for (const std::string& directory : directories) {
    const fs::path candidate = fs::path(directory) / name;
    if (IsFile(candidate) && access(candidate.c_str(), X_OK) == 0) return Normalized(candidate);
  }
  return {};
}

std::string GetEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

InterruptScope::InterruptScope() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    // Under nohup, say, the recorded program has to inherit the signal as ignored.
    // Inside another scope, it is that one which ends the catching.
    if (action.sa_handler == SIG_IGN || action.sa_sigaction == OnInterrupt) continue;
    action.sa_sigaction = OnInterrupt;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
    caught_.push_back(signal);
  }
}

InterruptScope::~InterruptScope() {
  for (const int signal : caught_) std::signal(signal, SIG_DFL);
}

int InterruptSignal() { return interrupt_signal; }

void LineSplitter::Feed(std::string_view chunk,
                        const std::function<void(std::string_view)>& on_line) {
  while (true) {
    const size_t end = chunk.find('\n');
    if (pending_.size() < kMaxLineBytes) pending_.append(chunk.substr(0, end));
    if (end == std::string_view::npos) return;
    on_line(pending_);
    pending_.clear();
    chunk.remove_prefix(end + 1);
  }
}

}  // namespace sensorium
