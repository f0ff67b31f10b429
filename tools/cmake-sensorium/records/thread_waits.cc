// /proc gives the system call that each thread is blocked in, with its arguments. Every lock comes
// down to a futex there, so the words around the futex are read, and compared with what glibc keeps
// in each kind of lock while a thread waits for it. That also names a mutex's holder. Nothing is
// added to the program's own locking, and it works as well for locks in untraced code.
//
// The threads are read one after another. So a holder is believed only if the waiting thread slept
// through the whole reading: then all such waits held at one moment, and a cycle is a deadlock.
#include "tools/cmake-sensorium/records/thread_waits.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/base/files.h"

namespace sensorium::convert {
namespace {

using trace::WaitKind;

constexpr int kHighestTid = 1 << 22;
constexpr uint32_t kMostWaiters = 1 << 16;
constexpr uint32_t kContended = 2;               // A mutex's word, once a thread waits.
constexpr uint32_t kFutureAwaited = 0x80000000;  // libstdc++'s.

using CallArguments = std::array<uint64_t, 6>;

// Reads one blocked thread.
class BlockedThread {
 public:
  BlockedThread(fs::path task, const CallArguments& arguments)
      : task_(std::move(task)), arguments_(arguments) {}

  SeenWait Wait(int64_t call);

 private:
  // All zeros if it cannot be read.
  template <typename T>
  T Read(uint64_t address) {
    if (!memory_.valid()) memory_.Reset(open((task_ / "mem").c_str(), O_RDONLY | O_CLOEXEC));
    T value = {};
    const ssize_t size = pread(memory_.get(), &value, sizeof value, static_cast<off_t>(address));
    return size == sizeof value ? value : T{};
  }

  SeenWait OnDescriptor(WaitKind kind) const;
  SeenWait OnFutex();
  std::optional<SeenWait> AsMutex(uint64_t word, uint32_t value);
  std::optional<SeenWait> AsRwlock(uint64_t word, uint32_t value);
  std::optional<SeenWait> AsCondition(uint64_t word);
  std::optional<SeenWait> AsSemaphore(uint64_t word, uint32_t value);
  void FindInBinary(SeenWait& wait);

  const fs::path task_;
  const CallArguments arguments_;
  UniqueFd memory_;
};

SeenWait BlockedThread::Wait(int64_t call) {
  const auto child = [](int pid) {
    return SeenWait{.kind = WaitKind::kChild, .awaited = std::max(pid, 0)};
  };
  switch (call) {
    case SYS_futex: {
      SeenWait wait = OnFutex();
      wait.has_timeout = arguments_[3] != 0;
      if (wait.address != 0) FindInBinary(wait);
      return wait;
    }
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return {.kind = WaitKind::kSleep};
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
      return OnDescriptor(WaitKind::kRead);
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
      return OnDescriptor(WaitKind::kWrite);
    case SYS_accept:
    case SYS_accept4:
      return OnDescriptor(WaitKind::kAccept);
    case SYS_connect:
      return OnDescriptor(WaitKind::kConnect);
    case SYS_flock:
    case SYS_fcntl:
      return OnDescriptor(WaitKind::kFileLock);
    case SYS_poll:
    case SYS_ppoll:
    case SYS_select:
    case SYS_pselect6:
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return {.kind = WaitKind::kPoll};
    case SYS_open:
    case SYS_openat:
      return {.kind = WaitKind::kOpen};
    case SYS_wait4:
      return child(static_cast<int>(arguments_[0]));
    case SYS_waitid:
      return child(arguments_[0] == P_PID ? static_cast<int>(arguments_[1]) : 0);
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
      return {.kind = WaitKind::kSignal};
    default:
      return {.kind = WaitKind::kSystemCall, .number = call};
  }
}

SeenWait BlockedThread::OnDescriptor(WaitKind kind) const {
  SeenWait wait = {.kind = kind, .number = static_cast<int>(arguments_[0])};
  struct stat file = {};
  stat((task_ / "fd" / absl::StrCat(wait.number)).c_str(), &file);
  if (S_ISFIFO(file.st_mode)) wait.file_type = "pipe";
  if (S_ISSOCK(file.st_mode)) wait.file_type = "socket";
  if (S_ISCHR(file.st_mode)) wait.file_type = "device";
  if (S_ISREG(file.st_mode) && file.st_nlink > 0 && kind == WaitKind::kFileLock) {
    wait.file_type = "file";
  }
  return wait;
}

SeenWait BlockedThread::OnFutex() {
  const uint64_t word = arguments_[0];
  const auto operation = static_cast<int>(arguments_[1]);
  const auto value = static_cast<uint32_t>(arguments_[2]);
  const int command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) {
    return {.kind = WaitKind::kMutex,
            .awaited = Read<uint32_t>(word) & FUTEX_TID_MASK,
            .address = word};
  }
  if (value == kFutureAwaited) return {.kind = WaitKind::kFuture};
  // The kernel clears a word that holds a thread's id when that thread ends.
  if ((operation & FUTEX_PRIVATE_FLAG) == 0 && value > kContended &&
      Exists(task_.parent_path() / absl::StrCat(value))) {
    return {.kind = WaitKind::kJoin, .awaited = value};
  }
  std::optional<SeenWait> wait = AsMutex(word, value);
  if (command == FUTEX_WAIT_BITSET) {
    if (!wait) wait = AsRwlock(word, value);
    if (!wait) wait = AsCondition(word);
    if (!wait) wait = AsSemaphore(word, value);
  }
  return wait.value_or(SeenWait{.kind = WaitKind::kFutex, .address = word});
}

std::optional<SeenWait> BlockedThread::AsMutex(uint64_t word, uint32_t value) {
  constexpr int kKindBits = 0x3ff;
  const auto mutex = Read<pthread_mutex_t>(word).__data;
  const bool is_robust = value == (FUTEX_WAITERS | static_cast<uint32_t>(mutex.__owner));
  if (word % alignof(pthread_mutex_t) != 0 || (value != kContended && !is_robust) ||
      mutex.__owner <= 0 || mutex.__owner > kHighestTid || mutex.__nusers == 0 ||
      mutex.__nusers > kMostWaiters || (mutex.__kind & ~kKindBits) != 0) {
    return std::nullopt;
  }
  return SeenWait{.kind = WaitKind::kMutex, .awaited = mutex.__owner, .address = word};
}

std::optional<SeenWait> BlockedThread::AsRwlock(uint64_t word, uint32_t value) {
  constexpr uint32_t kWantedByWriter = 2;
  // Its two futexes share eight bytes, and each is 2 or 3 while it is waited on.
  const uint64_t address = word / 8 * 8 - offsetof(pthread_rwlock_t, __data.__wrphase_futex);
  const auto lock = Read<pthread_rwlock_t>(address).__data;
  if (value / 2 != 1 || (lock.__readers & kWantedByWriter) == 0 || lock.__pad3 != 0 ||
      lock.__pad4 != 0 || lock.__cur_writer < 0 || lock.__cur_writer > kHighestTid ||
      (lock.__shared & ~1) != 0 || lock.__flags > PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) {
    return std::nullopt;
  }
  return SeenWait{.kind = WaitKind::kRwlock, .awaited = lock.__cur_writer, .address = address};
}

std::optional<SeenWait> BlockedThread::AsCondition(uint64_t word) {
  // Its two futexes share eight bytes too. It starts with twice the number of waits that it has
  // seen, and where among those its oldest waiter is.
  const uint64_t address = word / 8 * 8 - offsetof(pthread_cond_t, __data.__g_signals);
  const auto [waits, oldest] = Read<std::array<uint64_t, 2>>(address);
  const uint32_t waiters = Read<pthread_cond_t>(address).__data.__wrefs >> 3;
  if (waiters == 0 || waiters > kMostWaiters || waits / 2 < waiters || oldest >= waits ||
      waits - oldest > UINT32_MAX) {
    return std::nullopt;
  }
  return SeenWait{.kind = WaitKind::kCondition, .address = address};
}

std::optional<SeenWait> BlockedThread::AsSemaphore(uint64_t word, uint32_t value) {
  const auto [count, waiters, sharing] = Read<std::array<uint32_t, 3>>(word);
  if (word % 8 != 0 || value != 0 || count != 0 || waiters == 0 || waiters > kMostWaiters ||
      (sharing & ~FUTEX_PRIVATE_FLAG) != 0) {
    return std::nullopt;
  }
  return SeenWait{.kind = WaitKind::kSemaphore, .address = word};
}

// A binary's variables that start as zeros may lie in a mapping of no file, right after its own.
void BlockedThread::FindInBinary(SeenWait& wait) {
  std::istringstream maps(ReadFile(task_ / "maps").value_or(""));
  std::string binary;
  uint64_t base = 0;
  uint64_t binary_end = 0;
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const uint64_t start = std::strtoull(line.c_str(), &rest, 16);
    const uint64_t end = std::strtoull(rest + 1, nullptr, 16);
    if (const size_t slash = line.find('/'); slash != std::string::npos) {
      if (line.substr(slash) != binary) base = start;
      binary = line.substr(slash);
      binary_end = end;
    }
    if (wait.address >= end) continue;
    if (start > binary_end || absl::StrContains(line, '[')) return;
    const auto header = Read<Elf64_Ehdr>(base);
    if (!std::equal(header.e_ident, header.e_ident + SELFMAG, ELFMAG)) return;
    wait.binary = binary;
    wait.address_in_binary = wait.address - (header.e_type == ET_DYN ? base : 0);
    return;
  }
}

// The same twice only if the thread slept all the time between. Empty if it is not asleep.
std::string SleepMark(const fs::path& task) {
  const std::string status = ReadFile(task / "status").value_or("");
  const size_t switches = status.find("\nvoluntary_ctxt_switches:");
  if (switches == std::string::npos || !absl::StrContains(status, "\nState:\tS")) return "";
  return status.substr(switches);
}

// The file holds `running`, or the call's number and its arguments. The number is -1 for a thread
// that is blocked outside any call, and for a main thread that has left.
std::optional<SeenWait> WaitOfTask(const fs::path& task) {
  const std::string text = ReadFile(task / "syscall").value_or("");
  if (text.starts_with("running")) return SeenWait{};
  std::istringstream fields(text);
  int64_t call = -1;
  CallArguments arguments = {};
  fields >> call >> std::hex;
  for (uint64_t& argument : arguments) fields >> argument;
  if (!fields || call < 0) return std::nullopt;
  return BlockedThread(task, arguments).Wait(call);
}

}  // namespace

std::vector<SeenWait> WaitsOf(pid_t pid) {
  const std::vector<fs::path> tasks = ListDirectory(absl::StrCat("/proc/", pid, "/task"));
  std::vector<std::string> marks(tasks.size());
  std::vector<std::optional<SeenWait>> seen(tasks.size());
  std::ranges::transform(tasks, marks.begin(), SleepMark);
  std::ranges::transform(tasks, seen.begin(), WaitOfTask);
  std::vector<SeenWait> waits;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const std::optional<SeenWait>& one = seen[i];
    if (!one) continue;
    SeenWait& wait = waits.emplace_back(*one);
    wait.tid = std::strtoll(tasks[i].filename().c_str(), nullptr, 10);
    if (wait.awaited != 0 && (marks[i].empty() || SleepMark(tasks[i]) != marks[i]))
      wait.awaited = 0;
  }
  return waits;
}

}  // namespace sensorium::convert
