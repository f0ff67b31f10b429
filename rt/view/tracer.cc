// At the entry of a call whose path is redirected, the new path is written into the program's
// memory and its register is pointed there; at the exit the register is put back. The stack has no
// room to spare, since Go's are tiny, so the first such call of each thread is turned into an mmap
// and then made again. A descendant that the preloaded library can serve is let go at its exec.
#include "rt/view/tracer.h"

#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "rt/abi/view.h"
#include "rt/view/calls.h"
#include "rt/view/programs.h"

namespace sensorium::view {
namespace {

using arch::CallRegisters;

constexpr size_t kPathRoom = sizeof(Place);

class TracedThread {
 public:
  explicit TracedThread(pid_t id) : id_(id) {}

  void OnSystemCall() {
    __ptrace_syscall_info call = {};
    CallRegisters registers = {};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, id_, sizeof call, &call) < 0 ||
        ptrace(PTRACE_GETREGS, id_, nullptr, &registers.all) < 0) {
      return;
    }
    const bool is_changed =
        call.op == PTRACE_SYSCALL_INFO_ENTRY ? OnEntry(registers) : OnExit(registers);
    if (is_changed) ptrace(PTRACE_SETREGS, id_, nullptr, &registers.all);
  }

 private:
  std::string ReadText(uint64_t address) const {
    std::string text(PATH_MAX, '\0');
    const iovec local = {text.data(), text.size()};
    // A read is cut short only between its parts, and the second page may not be there.
    const size_t in_page = arch::kPageSize - address % arch::kPageSize;
    const std::array<iovec, 2> remote = {
        {{rt::Pointer<void>(address), in_page},
         {rt::Pointer<void>(address + in_page), text.size() - in_page}}};
    process_vm_readv(id_, &local, 1, remote.data(), remote.size(), 0);
    text.resize(strnlen(text.data(), text.size()));
    return text;
  }

  std::optional<std::string> RealPath(const PathArgument& path, const CallArguments& given) const {
    if (path.position < 0 || !MayRedirect(path.request)) return std::nullopt;
    const std::string text = ReadText(given[path.position]);
    Place place;
    const char* real = text.empty() ? nullptr
                                    : Redirect(place, DirectoryLink(path.directory, id_).text(),
                                               text.c_str(), path.request);
    return real == nullptr ? std::nullopt : std::optional<std::string>(real);
  }

  bool OnEntry(CallRegisters& registers) {
    CallArguments given;
    for (size_t i = 0; i < std::size(given); ++i) given[i] = registers.argument(i);
    const CallPaths paths = PathsOf(static_cast<long>(registers.number()), given);
    // The library, if the program has it too, has done its work by then.
    if (given[5] == kOwnCall) return false;
    const CallRegisters original = registers;
    uint64_t room = scratch_;
    for (const PathArgument& path : {paths.first, paths.second}) {
      std::optional<std::string> real = RealPath(path, given);
      if (!real) continue;
      saved_ = original;
      if (scratch_ == 0) {
        AskForScratch(registers);
        return true;
      }
      const iovec local = {real->data(), real->size() + 1};
      const iovec remote = {rt::Pointer<void>(room), local.iov_len};
      process_vm_writev(id_, &local, 1, &remote, 1, 0);
      registers.argument(path.position) = room;
      room += kPathRoom;
    }
    return saved_.has_value();
  }

  static void AskForScratch(CallRegisters& registers) {
    const CallArguments mapping = {
        0, 2 * kPathRoom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0};
    registers.number() = SYS_mmap;
    for (size_t i = 0; i < std::size(mapping); ++i) registers.argument(i) = mapping[i];
  }

  bool OnExit(CallRegisters& registers) {
    if (!saved_) return false;
    const auto result = registers.result();
    registers = *saved_;
    saved_.reset();
    registers.result() = result;
    if (scratch_ == 0 && static_cast<long>(result) > 0) {
      scratch_ = result;
      registers.Repeat();
    }
    return true;
  }

  pid_t id_;
  uint64_t scratch_ = 0;
  std::optional<CallRegisters> saved_;
};

bool IsServedByLibrary(pid_t process) {
  const std::string directory = "/proc/" + std::to_string(process);
  std::ifstream variables(directory + "/environ");
  bool has_library = false;
  bool has_settings = false;
  for (std::string variable; std::getline(variables, variable, '\0');) {
    has_library |= variable.starts_with("LD_PRELOAD=") &&
                   variable.find(abi::kViewLibrary) != std::string::npos;
    has_settings |= variable == CurrentSettings()->variable;
  }
  return has_library && has_settings && !NeedsTracer((directory + "/exe").c_str());
}

void TraceUntilAllHaveEnded() {
  std::map<pid_t, TracedThread> threads;
  int status = 0;
  for (pid_t id = 0; (id = waitpid(-1, &status, __WALL)) > 0;) {
    const int event = status >> 16;
    if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXEC) threads.erase(id);
    if (!WIFSTOPPED(status)) continue;
    const int signal = WSTOPSIG(status);
    const bool is_call = signal == (SIGTRAP | 0x80);
    if (is_call) threads.try_emplace(id, id).first->second.OnSystemCall();
    if (event == PTRACE_EVENT_EXEC && IsServedByLibrary(id)) {
      ptrace(PTRACE_DETACH, id, nullptr, nullptr);
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, id, nullptr, nullptr);  // It stays stopped, as after Ctrl-Z.
    } else {
      ptrace(PTRACE_SYSCALL, id, nullptr, static_cast<long>(is_call || event != 0 ? 0 : signal));
    }
  }
}

[[noreturn]] void RunTracer(pid_t traced, int answer) {
  constexpr long kOptions = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                            PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  setsid();
  std::signal(SIGCHLD, SIG_DFL);
  if (ptrace(PTRACE_SEIZE, traced, nullptr, kOptions) == 0 && write(answer, "", 1) == 1) {
    closefrom(0);  // Nobody is to wait for this process to close a pipe.
    TraceUntilAllHaveEnded();
  }
  _exit(0);
}

}  // namespace

bool StartTracer() {
  std::array<int, 2> answer = {};
  if (pipe2(answer.data(), O_CLOEXEC) != 0) return false;
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);  // Yama would let only an ancestor attach.
  const pid_t traced = getpid();
  const pid_t middle = fork();
  if (middle == 0) {
    if (fork() == 0) RunTracer(traced, answer[1]);
    _exit(0);
  }
  close(answer[1]);
  char attached = 0;
  const bool is_traced = read(answer[0], &attached, 1) == 1;
  prctl(PR_SET_PTRACER, 0);
  if (middle > 0) waitpid(middle, nullptr, 0);
  return is_traced;
}

}  // namespace sensorium::view
