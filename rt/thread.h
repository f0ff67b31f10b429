// A thread's recording state, and the gate that every probe passes.
//
// The gate and the epoch. Nearly every call is only written in the journal, by code that can afford
// one comparison to learn that nothing else is wanted of it: `t_local.gate == Epoch()`.
//
// The epoch is one number for the process. It is 0 while nothing is recorded, starts at kFirstEpoch
// and is raised when every thread has something to do: a test case begins or ends, or a failure
// wants each thread's recent calls. Whoever raises it publishes that change first.
//
// The gate belongs to one thread, and only that thread and its signal handlers write it:
//
//   an epoch   The thread has acted on all changes up to that epoch, and may count while it lasts.
//   kSlowGate  Its next probe may not use the journal: it has no Recorder yet, stores every
//              call, or is under an initialiser or a signal handler.
//   kBusyGate  It is inside a probe, and its Recorder may be half changed.
//
// No gate is 0 and no epoch is kSlowGate or kBusyGate, so the one comparison covers them all. A
// probe sets kBusyGate before it changes anything and puts another value back last; InOrder() keeps
// the compiler from moving stores across either. journal_entries.h does that by hand, and all
// else through CountingProbe or Probe. The last also settles the journal and catches up with the
// epoch (FollowCase).
// What is put back is the epoch that the thread acted on, not the present one, so a change made
// meanwhile is seen next time. No thread waits for another to notice.
//
// The awkward case is a signal inside a probe. Its handler's calls find kBusyGate, get no frame and
// are counted as a loss. If the handler leaves by longjmp, the probe never ends and the gate stays
// busy. So a probe that can only be reached once the interrupted one is over, such as that after
// a longjmp, takes the gate regardless (Probe::Entry::kAlways). A vfork child runs on
// its parent's thread state, and is kept out by a gate that is busy until the parent goes on.
#pragma once

#include <cstdint>
#include <type_traits>

#include "rt/abi/journal.h"
#include "rt/abi/plan.h"
#include "rt/abi/probes.h"
#include "rt/abi/spool.h"
#include "rt/access_log.h"
#include "rt/capture.h"
#include "rt/memory_reader.h"
#include "rt/own_stack.h"
#include "rt/storage.h"

namespace sensorium::rt {

inline constexpr uint32_t kMaxSites = 1 << 20;
inline constexpr uint32_t kCallerBuckets = 1 << 14;
inline constexpr uint32_t kCallsPerRingPage =
    sizeof(abi::RingPage::calls) / sizeof(abi::FinishedCall);
inline constexpr uint32_t kRingPages =
    (abi::kEvidenceCalls + kCallsPerRingPage - 1) / kCallsPerRingPage;

// Call::marks
enum Mark : uint8_t {
  kInCaseStream = 1,  // Its CALL row is in a segment's stream, or a better place.
  kKept = 2,          // Its CALL row is in the thread's kept stream, as are its ancestors'.
  kIsCaseRoot = 4,    // A --test-fn activation: the case ends with it.
  kInFocusChunk = 8,  // Its CALL row is in the thread's newest one.
  kOpensWindow = 16,
  kInRecentRaises = 32,  // Its CALL row is in the newer of the excerpt's streams.
};

// An exception on its way up this thread's stack.
struct UnwindingException {
  const void* unwinder_object;
  uint32_t serial;
  // The last frame that it came to, and that frame's line before any destructor was called.
  uint32_t line = 0;
  uint64_t frame_number = 0;
};

// A catch clause that this thread is inside.
struct OpenHandler {
  uint64_t frame_number;
  const void* unwinder_object;
  char* thrown;
  uint32_t references;  // To the exception, when the clause was entered.
  uint32_t leaving;  // The serial of an exception that has reached its frame and is not yet caught.
  uint64_t sequence;  // Of its row, or 0 if it has none.
  bool is_stored;     // Elsewhere than among the recent raises.
};

// A fatal signal that the program's own handler has been given.
struct HandledFault {
  int signal;
  bool stack_overflow;
  uint64_t code_address;
  uint64_t address;         // Of a bad access, or abi::kNoAddress.
  const abi::Frame* frame;  // Null if there is none.
  uint64_t frame_number;
};

// An initialiser or a signal handler that this thread is inside.
struct ApartStretch {
  const char* site;
  uint32_t depth;  // Of the frame that it began in.
  abi::InitialiserRecord record;
};

// Private to the process and zeroed at first. Most of it is never touched.
struct Recorder {
  abi::Thread* thread;
  abi::FinishedCall* ring_next;
  abi::FinishedCall* ring_end;
  uint64_t checkpoint_at;       // The thread's calls by the next one.
  uint64_t journal_free_until;  // Entries up to this number overwrite no function's last call.
  abi::CallerTally* callers_in_journal;
  uint32_t probes_without_journal;
  bool is_settling;
  abi::RingPage* ring_page;
  uint32_t ring_pages;
  uint32_t epoch;  // The one its segment was opened in.
  abi::Case* current_case;
  bool storing;               // Every call, and not only each function's first ones.
  bool out_of_room;           // Until the next segment.
  bool has_enough_heap_rows;  // Likewise.
  uint32_t root_depth;        // Frames this deep are the segment's roots.
  uint32_t kept_roots;
  bool is_shared;  // See ended_threads.h.
  uint64_t sequence;
  abi::Excerpt* excerpt;     // Null until it is needed.
  uint64_t excerpted_calls;  // Calls that ended before this many are in an earlier one.
  uint64_t final_sequence;   // So are the raises and catches up to here.
  uint32_t failures_noticed;
  uint32_t raise_stream;   // The newer one,
  uint32_t recent_raises;  // and how many it has.
  abi::Checkpoint before;  // The last step that the journal did not take.
  ApartStretch apart[16];
  uint32_t apart_count;
  bool in_window;
  uint32_t focus_chunk;         // Numbered over all threads.
  uint64_t focus_rows;          // What that chunk may hold.
  uint64_t outside_hash;        // Set aside while this thread runs a case.
  abi::Origin last_started[2];  // Outside any case, and inside one.
  UnwindingException unwinding[4];
  uint32_t next_unwinding;
  uint32_t described_exception;
  OpenHandler handlers[32];
  uint32_t handler_count;  // The oldest are overwritten.
  HandledFault fault;
  const char* undefined_kind;  // The last undefined behaviour, and the thread's calls by then.
  uint64_t undefined_calls;
  abi::StackExtent entered;  // Of the call that is being pushed.
  Arena arena;
  MemoryReader memory;
  abi::CallerTally* callers[kCallerBuckets];
  // While the journal is being settled, by depth from the innermost frame: the CallerKey of the
  // newest entry as a caller, and the number of the one that is still open.
  uint64_t caller_keys[abi::kMostUnsettledCalls + 1];
  uint64_t open_entries[abi::kMostUnsettledCalls + 2];
  AccessLog accesses;
  bool is_counted[kMaxSites];  // In this segment.
  abi::Tally* tallies[kMaxSites];
  alignas(16) char scratch[(abi::kMaxParameters + 2) * kLongestCapture];
  alignas(arch::kPageSize) char own_stack[kOwnStackBytes];
  char signal_stack[256 * 1024];
};

enum Gate : uint32_t { kSlowGate = 1, kBusyGate = 2, kFirstEpoch = 3 };

struct Local {
  uint32_t gate;
  abi::Thread* thread;
  bool has_no_room;
  Recorder* recorder;
  abi::Origin origin;
  bool has_waiting_probe;     // Since a signal came inside a probe, no Probe has had the gate.
  const char* pending_apart;  // An initialiser that began before the thread's first call.
};
// A destructor would need libc's allocator, and would run before the program's last call.
static_assert(std::is_trivially_destructible_v<Local>);
extern constinit thread_local Local t_local
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

// Alone on a page that a fork clears, so that a child made behind libc's back records nothing.
struct alignas(arch::kPageSize) EpochPage {
  uint32_t epoch;
};
extern EpochPage g_epoch_page __attribute__((visibility("hidden")));

inline uint32_t Epoch() { return Atomic(g_epoch_page.epoch).load(std::memory_order_relaxed); }

// Holds the gate for a slow path, and brings the thread up to the present test case.
class Probe {
 public:
  enum class Entry : uint8_t {
    kIfIdle,
    // The caller knows that no interrupted probe will ever go on.
    kAlways,
  };

  explicit Probe(Entry entry = Entry::kIfIdle);
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Null if this thread cannot record now.
  Recorder* recorder() const { return recorder_; }

 private:
  Recorder* recorder_ = nullptr;
  bool holds_gate_ = false;
};

// Holds the gate only if the thread is counting and up to date, and leaves its journal unsettled.
// Settling gives each open call a frame, and so a slow return.
class CountingProbe {
 public:
  CountingProbe()
      : epoch_(Epoch()), recorder_(t_local.gate == epoch_ ? t_local.recorder : nullptr) {
    if (recorder_ != nullptr) t_local.gate = kBusyGate;
    InOrder();
  }
  ~CountingProbe() {
    InOrder();
    if (recorder_ != nullptr) t_local.gate = epoch_;
  }
  CountingProbe(const CountingProbe&) = delete;
  CountingProbe& operator=(const CountingProbe&) = delete;

  // Null if it does not.
  Recorder* recorder() const { return recorder_; }

 private:
  const uint32_t epoch_;
  Recorder* const recorder_;
};

// Prepares for threads in a new spool. The caller's thread becomes thread 1.
void StartThreads(bool in_forked_child);
// Gives the calling thread its state, in `inherited` if that is not null. Null if there is no room.
Recorder* StartThread(abi::Thread* inherited);
void DiscardRecorder();
void AdvanceRing(Recorder& recorder);

}  // namespace sensorium::rt
