#include "rt/ended_threads.h"

#include <cerrno>
#include <iterator>
#include <utility>

#include "rt/address_space.h"
#include "rt/cases.h"
#include "rt/excerpts.h"
#include "rt/journal.h"
#include "rt/pool.h"
#include "rt/stack.h"
#include "rt/steps.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

// A recorder belongs to whoever has taken it out of its slot.
struct ExitingThreads {
  Recorder* slots[1024];
  uint32_t used;
};
ExitingThreads g_exiting[2];  // By whether they are shared.
uint64_t g_finished_threads;

// With no slot free, its state stays in place for good.
void List(Recorder& recorder) {
  ExitingThreads& exiting = g_exiting[recorder.is_shared ? 1 : 0];
  for (uint32_t index = 0; index < std::size(exiting.slots); ++index) {
    Recorder* none = nullptr;
    if (!Atomic(exiting.slots[index]).compare_exchange_strong(none, &recorder)) continue;
    uint32_t used = Atomic(exiting.used).load();
    while (used <= index && !Atomic(exiting.used).compare_exchange_weak(used, index + 1)) {
    }
    return;
  }
}

// Looks from the slot `next` on.
Recorder* TakeGone(ExitingThreads& exiting, uint32_t& next) {
  while (next < Atomic(exiting.used).load()) {
    Recorder*& slot = exiting.slots[next++];
    Recorder* recorder = Atomic(slot).load() == nullptr ? nullptr : Atomic(slot).exchange(nullptr);
    if (recorder == nullptr) continue;
    if (Syscall(SYS_tgkill, g_header->pid, recorder->thread->system_id, 0) == -ESRCH)
      return recorder;
    List(*recorder);
  }
  return nullptr;
}

void LeaveOpenFrames(Recorder& recorder) {
  Settle(recorder);
  if (recorder.thread->top->call.depth > 0) NoticeFailures(recorder);
  CloseFramesDeeperThan(recorder, 0, abi::Ending::kThreadExit, 0);
  EndApartFrom(recorder, 0);
}

void FinishThread(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  LeaveOpenFrames(recorder);
  NoticeFailures(recorder);
  LeaveExcerptOfEndedThread(recorder);
  if (recorder.current_case->verdict == abi::Verdict::kPassed)
    DropExcerptsOfEndedThreads(*recorder.current_case);
  CloseSegment(recorder);
  InOrder();
  abi::RingPage* ring = std::exchange(thread.ring, nullptr);
  ReleasePages(reinterpret_cast<abi::Page*>(std::exchange(ring->next, nullptr)));
  ReleaseJournal(thread);
  recorder.arena.Release();
  UnmapOwn(&recorder, sizeof recorder);
  ++Atomic(g_finished_threads);
}

}  // namespace

void ResetEndedThreads() {
  for (ExitingThreads& exiting : g_exiting) {
    Zero(static_cast<void*>(exiting.slots), std::exchange(exiting.used, 0) * sizeof(void*));
  }
  g_finished_threads = 0;
}

void NoteThreadExit(Recorder& recorder) {
  LeaveOpenFrames(recorder);
  recorder.thread->cpu_ns = Nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  InOrder();
  recorder.thread->ended = 1;
  FinishEndedThreads();
  List(recorder);
}

void FinishEndedThreads() {
  uint32_t next = 0;
  while (Recorder* recorder = TakeGone(g_exiting[0], next)) FinishThread(*recorder);
}

bool AreNewThreadsShared() {
  return Atomic(g_finished_threads).load() * abi::kPageSize > MaxBytes() / 8;
}

Recorder* TakeSharedRecorder() {
  uint32_t next = 0;
  Recorder* recorder = TakeGone(g_exiting[1], next);
  if (recorder == nullptr) return nullptr;
  LeaveOpenFrames(*recorder);
  recorder->thread->ended = 0;
  CountLoss(abi::kThreadsMerged);
  NoteDrop(ShortageCause());
  return recorder;
}

}  // namespace sensorium::rt
