#include "rt/thread.h"

#include <pthread.h>

#include <iterator>

#include "rt/address_space.h"
#include "rt/cases.h"
#include "rt/ended_threads.h"
#include "rt/excerpts.h"
#include "rt/hold.h"
#include "rt/journal.h"
#include "rt/libc_functions.h"
#include "rt/output.h"
#include "rt/pool.h"
#include "rt/retention.h"
#include "rt/shared_memory_child.h"
#include "rt/signals.h"
#include "rt/steps.h"
#include "rt/system.h"
#include "rt/valgrind.h"

SENSORIUM_UNFAKED(pthread_key_create)
SENSORIUM_UNFAKED(pthread_setspecific)

namespace sensorium::rt {

constinit thread_local Local t_local = {kSlowGate, nullptr, false, nullptr, {}, false, nullptr};
EpochPage g_epoch_page;

namespace {

uint32_t g_last_thread_id;
pthread_key_t g_exit_key;
bool g_has_exit_key;

abi::RingPage* NewRingPage(abi::Claim claim) {
  abi::Page* page = ClaimPage(claim);
  if (page != nullptr) Zero(page, abi::kPageSize);
  return reinterpret_cast<abi::RingPage*>(page);
}

void EnterRingPage(Recorder& recorder, abi::RingPage* page) {
  recorder.ring_page = page;
  recorder.ring_next = std::begin(page->calls);
  recorder.ring_end = std::end(page->calls);
}

void OnThreadExit(void* /*value*/) {
  if (t_local.recorder == nullptr || Epoch() == 0) return;
  t_local.gate = kBusyGate;
  NoteThreadExit(*t_local.recorder);
  t_local.gate = kSlowGate;
}

Recorder* NewRecorder(abi::Thread* inherited) {
  auto* recorder = static_cast<Recorder*>(MapOwn(sizeof(Recorder)));
  if (recorder == nullptr) return nullptr;
  Syscall(SYS_madvise, recorder, sizeof(Recorder), MADV_NOHUGEPAGE);
  abi::Thread* thread = inherited != nullptr ? inherited : NewLasting<abi::Thread>();
  auto* bottom = recorder->arena.New<abi::Frame>();
  abi::RingPage* ring = NewRingPage(abi::Claim::kCounts);
  if (thread != nullptr && bottom != nullptr && ring != nullptr) {
    bottom->call.marks = kInCaseStream | kKept | kInFocusChunk;
    ring->next = ring;
    recorder->ring_pages = 1;
    EnterRingPage(*recorder, ring);
    recorder->thread = thread;
    recorder->is_shared = AreNewThreadsShared();
    recorder->failures_noticed = FailuresAnnounced();
    thread->top = bottom;
    thread->ring = ring;
    thread->id = ++Atomic(g_last_thread_id);
    if (!recorder->is_shared) thread->origin = t_local.origin;
    FollowCase(*recorder);
  }
  if (recorder->current_case == nullptr) {
    UnmapOwn(recorder, sizeof(Recorder));
    return nullptr;
  }
  Publish(g_header->threads, thread, &abi::Thread::older);
  return recorder;
}

}  // namespace

Probe::Probe(Entry entry) {
  if (Epoch() != 0 && t_local.gate != kBusyGate) WaitIfHeld();
  const uint32_t epoch = Epoch();
  if (epoch == 0 || (t_local.gate == kBusyGate && (entry == Entry::kIfIdle || t_is_lent))) return;
  t_local.gate = kBusyGate;
  holds_gate_ = true;
  t_local.has_waiting_probe = false;
  SilenceValgrind(true);
  InOrder();
  recorder_ = t_local.recorder;
  if (recorder_ == nullptr && !t_local.has_no_room) recorder_ = StartThread(nullptr);
  if (recorder_ != nullptr) Settle(*recorder_);
  if (recorder_ != nullptr && recorder_->accesses.used != 0) WriteAccesses(*recorder_);
  if (recorder_ != nullptr && recorder_->epoch != epoch) FollowCase(*recorder_);
  if (recorder_ != nullptr && g_unsynced_buffer != nullptr) TakeUnsyncedOutput(*recorder_);
}

Probe::~Probe() {
  InOrder();
  if (holds_gate_) {
    SilenceValgrind(false);
    if (recorder_ != nullptr && !recorder_->storing && recorder_->current_case->whole_until == 0)
      recorder_->current_case->whole_until = Ticks();
    const bool may_count =
        recorder_ != nullptr && !recorder_->storing && recorder_->apart_count == 0;
    if (recorder_ != nullptr) ResumeJournal(*recorder_, may_count);
    InOrder();
    t_local.gate = may_count ? recorder_->epoch : kSlowGate;
  }
}

void StartThreads(bool in_forked_child) {
  g_last_thread_id = 0;
  ResetEndedThreads();
  if (in_forked_child) return;
  Syscall(SYS_madvise, &g_epoch_page, sizeof g_epoch_page, MADV_WIPEONFORK);
  g_has_exit_key = Libc_pthread_key_create()(&g_exit_key, OnThreadExit) == 0;
}

Recorder* StartThread(abi::Thread* inherited) {
  FinishEndedThreads();
  Recorder* recorder = TakeSharedRecorder();
  if (recorder == nullptr) recorder = NewRecorder(inherited);
  t_local.has_no_room = recorder == nullptr;  // One try only.
  if (recorder == nullptr) return nullptr;
  recorder->thread->system_id = Syscall(SYS_gettid);
  t_local.thread = recorder->thread;
  t_local.recorder = recorder;
  if (g_has_exit_key) Libc_pthread_setspecific()(g_exit_key, recorder);
  LendSignalStack(*recorder);
  // Valgrind would warn of the change of stacks.
  if (WatchesSignals() && !IsUnderValgrind()) t_own_stack.top = std::end(recorder->own_stack);
  if (t_local.pending_apart != nullptr) BeginApart(*recorder, t_local.pending_apart);
  return recorder;
}

void DiscardRecorder() {
  Recorder* recorder = t_local.recorder;
  if (recorder == nullptr) return;
  const bool is_free = TakeBackSignalStack(*recorder) && t_own_stack.first_end == nullptr;
  t_own_stack.top = nullptr;
  t_local.recorder = nullptr;
  t_local.thread = nullptr;
  if (is_free) UnmapOwn(recorder, sizeof(Recorder));
}

// The ring grows only as the thread uses it, since most threads make few calls.
void AdvanceRing(Recorder& recorder) {
  abi::RingPage* page = recorder.ring_page;
  if (recorder.ring_pages < kRingPages) {
    abi::RingPage* added = NewRingPage(abi::Claim::kRecent);
    recorder.ring_pages = added == nullptr ? kRingPages : recorder.ring_pages + 1;
    if (added != nullptr) {
      added->next = page->next;
      InOrder();
      page->next = added;
    }
  }
  EnterRingPage(recorder, page->next);
}

}  // namespace sensorium::rt
