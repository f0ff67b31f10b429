#include "query/model/thread_waits.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/trace/wait_kind.h"

namespace sensorium::query {
namespace {

using trace::WaitKind;

// Threads go by the system's ids here, since one that entered no traced code has no other.
class WaitWords {
 public:
  explicit WaitWords(Recording& recording) : recording_(recording) {}

  const trace::ThreadWait* Find(trace::OptionalInt tid) const {
    const std::vector<trace::ThreadWait>& waits = recording_.details().thread_waits;
    const auto found = std::ranges::find(waits, tid.value_or(0), &trace::ThreadWait::tid);
    return found == waits.end() ? nullptr : &*found;
  }

  std::string Describe(const trace::ThreadWait& wait, WaitKind kind) const {
    return absl::StrCat(Activity(wait, kind), wait.timed == true ? ", with a time limit" : "",
                        Deadlock(wait), wait.sampled == true ? " (when last sampled)" : "");
  }

 private:
  // An id may have been used again, and then the later thread has it.
  const trace::ThreadState* StateOf(int64_t tid) const {
    const trace::ThreadState* newest = nullptr;
    for (const trace::ThreadState& state : recording_.details().thread_states) {
      if (state.tid == tid && (newest == nullptr || state.id > newest->id)) newest = &state;
    }
    return newest;
  }

  std::string NameOf(int64_t tid) const {
    const trace::ThreadState* state = StateOf(tid);
    return state != nullptr ? recording_.outline().ThreadOf(state->id).name
                            : absl::StrCat("tid ", tid);
  }

  std::string Awaited(const trace::ThreadWait& wait, int64_t tid) const {
    if (tid == wait.tid) return "itself";
    const trace::ThreadState* state = StateOf(tid);
    if (state != nullptr) {
      return absl::StrCat("thread ", NameOf(tid),
                          state->state == "ended" ? ", which has ended" : "");
    }
    return absl::StrCat(NameOf(tid), Find(tid) != nullptr ? ", which entered no traced code"
                                                          : ", which is no thread of this process");
  }

  std::string Lock(const trace::ThreadWait& wait, const char* what) const {
    return absl::StrCat("waits for the ", what, wait.name ? " " + *wait.name : "", " at 0x",
                        absl::Hex(wait.address.value_or(0)),
                        wait.awaited ? ", held by " + Awaited(wait, *wait.awaited) : "");
  }

  static std::string OnDescriptor(const trace::ThreadWait& wait, const char* what) {
    return absl::StrCat("waits ", what, " descriptor ", wait.number.value_or(0),
                        wait.file_type ? ", a " + *wait.file_type : "");
  }

  std::string Activity(const trace::ThreadWait& wait, WaitKind kind) const {
    switch (kind) {
      case WaitKind::kRunning:
        return "is running";
      case WaitKind::kMutex:
        return Lock(wait, "mutex");
      case WaitKind::kRwlock:
        return Lock(wait, "read-write lock");
      case WaitKind::kCondition:
        return Lock(wait, "condition variable");
      case WaitKind::kSemaphore:
        return Lock(wait, "semaphore");
      case WaitKind::kFuture:
        return "waits for a future";
      case WaitKind::kFutex:
        return Lock(wait, "futex");
      case WaitKind::kJoin:
        return "waits to join " + (wait.awaited ? Awaited(wait, *wait.awaited) : "a thread");
      case WaitKind::kSleep:
        return "sleeps";
      case WaitKind::kRead:
        return OnDescriptor(wait, "to read");
      case WaitKind::kWrite:
        return OnDescriptor(wait, "to write");
      case WaitKind::kAccept:
        return OnDescriptor(wait, "for a connection on");
      case WaitKind::kConnect:
        return OnDescriptor(wait, "to connect");
      case WaitKind::kFileLock:
        return OnDescriptor(wait, "to lock");
      case WaitKind::kPoll:
        return "waits in poll, select or epoll";
      case WaitKind::kOpen:
        return "waits to open a file";
      case WaitKind::kChild:
        return wait.awaited ? absl::StrCat("waits for its child, pid ", *wait.awaited)
                            : "waits for a child";
      case WaitKind::kSignal:
        return "waits for a signal";
      case WaitKind::kSystemCall:
        break;
    }
    return absl::StrCat("waits in system call ", wait.number.value_or(0));
  }

  // Only for a thread that is in the cycle. A wait with a time limit breaks it.
  std::string Deadlock(const trace::ThreadWait& start) const {
    std::string cycle = NameOf(start.tid);
    const trace::ThreadWait* wait = &start;
    for (size_t steps = 0; steps < recording_.details().thread_waits.size(); ++steps) {
      wait = wait->timed == true ? nullptr : Find(wait->awaited);
      if (wait == nullptr) break;
      absl::StrAppend(&cycle, " -> ", NameOf(wait->tid));
      if (wait == &start) return steps == 0 ? "; a deadlock" : "; a deadlock: " + cycle;
    }
    return "";
  }

  Recording& recording_;
};

}  // namespace

std::optional<std::string> WaitOf(Recording& recording, int64_t thread_id) {
  const std::vector<trace::ThreadState>& states = recording.details().thread_states;
  const auto state = std::ranges::find(states, thread_id, &trace::ThreadState::id);
  if (state == states.end() || state->state == "ended") return std::nullopt;
  const WaitWords words(recording);
  const trace::ThreadWait* wait = words.Find(state->tid);
  const std::optional<WaitKind> kind =
      wait != nullptr ? ParseEnum<WaitKind>(wait->kind) : std::nullopt;
  if (!kind) return std::nullopt;
  return words.Describe(*wait, *kind);
}

}  // namespace sensorium::query
