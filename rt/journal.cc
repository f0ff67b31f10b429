// Settling first looks back for the entries that are still open, and then makes one pass over all.
// It keeps the newest function at each depth, which is the caller of the next one below. A
// function's last call is not copied then: a tally only notes its newest entry, which is copied if
// it is about to be overwritten. For a busy function that is never.
//
// Much of a busy thread's time is spent here, so this is where it may be killed, or left by a
// signal handler's longjmp. Whoever comes next settles the same entries again. A tally's newest
// entry keeps any from being counted twice, and the hashes and the stack change only at the end.
#include "rt/journal.h"

#include <utility>

#include "rt/callers.h"
#include "rt/pool.h"
#include "rt/stack.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::CallerTally;
using abi::Frame;
using abi::JournalEntry;

// Most threads make few calls, and a journal's pages cost about as much as this many probes.
constexpr uint32_t kProbesBeforeJournal = 2'048;

void KeepLastCall(Recorder& recorder, const CallerTally& by_caller) {
  const abi::Thread& thread = *recorder.thread;
  const std::optional<abi::FinishedCall> call =
      thread.journal->Finished(by_caller.Newest(), abi::CallsOf(thread));
  abi::FinishedCall& last = recorder.tallies[by_caller.function]->last;
  if (call && call->call.function == by_caller.function && abi::EndsLater(*call, last))
    CopyFinished(last, *call);
}

// Takes off the list those whose newest entries are numbered up to `last`.
void KeepLastCallsUpTo(Recorder& recorder, uint64_t last) {
  for (CallerTally** link = &recorder.callers_in_journal; *link != nullptr;) {
    CallerTally& by_caller = **link;
    if (by_caller.Newest() > last) {
      link = &by_caller.next_in_journal;
      continue;
    }
    KeepLastCall(recorder, by_caller);
    *link = by_caller.next_in_journal;
    InOrder();
    by_caller.journal_key = 0;
  }
}

// Counts any entry, and returns its name's hash.
__attribute__((noinline, cold)) uint64_t CountEntry(Recorder& recorder, uint64_t key,
                                                    uint64_t number) {
  const JournalEntry& entry = recorder.thread->journal->At(number);
  const abi::Tally& tally = *recorder.tallies[entry.function];
  CallerTally* by_caller = CallerTallyOf(recorder, tally, CallerIn(key));
  if (by_caller == nullptr) CountLoss(abi::kCallsWithoutRoom);
  if (by_caller == nullptr || by_caller->Newest() >= number) return tally.name_hash;
  if (by_caller->journal_key == 0) {
    by_caller->journal_key = key;
    by_caller->next_in_journal = recorder.callers_in_journal;
    InOrder();
    recorder.callers_in_journal = by_caller;
  } else if (abi::NumberOf(entry.token) != number) {
    KeepLastCall(recorder, *by_caller);  // An open call is about to take its place.
  }
  CountCall(*recorder.thread, *by_caller, number);
  return tally.name_hash;
}

// It is put aside for a case that the thread runs, unless that may yet prove to be no case.
bool NeedsThreadHash(const Recorder& recorder) {
  return recorder.current_case->thread != recorder.thread->id ||
         recorder.current_case->source > abi::CaseSource::kOption;
}

// The pass over a thread's unsettled entries.
class Pass {
 public:
  explicit Pass(Recorder& recorder)
      : recorder_(recorder),
        is_repeat_(std::exchange(recorder.is_settling, true)),
        journal_(*recorder.thread->journal),
        caller_keys_(recorder.caller_keys - recorder.thread->top->call.depth),
        walk_{recorder.thread->hashes, recorder.thread->top->call.depth},
        next_(recorder.thread->calls + 1) {
    caller_keys_[walk_.depth()] = CallerKey(0, recorder.thread->top->call.function);
  }

  void TakeFinishedBefore(uint64_t end) {
    while (next_ < end) {
      if (!is_repeat_) {
        NeedsThreadHash(recorder_) && !walk_.AreHashesEqual() ? TakeUsualBefore<true>(end)
                                                              : TakeUsualBefore<false>(end);
      }
      if (next_ < end) TakeAny();
    }
  }

  void TakeAny() {
    const JournalEntry& entry = journal_.At(next_);
    const uint32_t depth = abi::DepthOf(entry.token);
    walk_.Enter(depth, CountEntry(recorder_, caller_keys_[depth - 1] + entry.function, next_++));
    caller_keys_[depth] = CallerKey(0, entry.function);
  }

  abi::Hashes HashesAt(uint32_t depth) const { return walk_.AfterReturningTo(depth); }

 private:
  // Stops at the first whose tally is not ready. It calls nothing, so all stays in registers.
  template <bool kWithThreadHash>
  __attribute__((noinline)) void TakeUsualBefore(uint64_t end) {
    uint64_t* const caller_keys = caller_keys_;
    Recorder& recorder = recorder_;
    abi::HashWalk walk = walk_;
    uint64_t number = next_;
    end = std::min(end, (number / abi::kJournalCalls + 1) * abi::kJournalCalls);
#pragma GCC unroll 4
    for (const JournalEntry* entry = &journal_.At(number); number != end; ++number, ++entry) {
      const uint32_t function = entry->function;
      const uint64_t depth = abi::DepthOf(entry->token);
      const uint64_t key = caller_keys[depth - 1] + function;
      CallerTally* by_caller = CallerBucket(recorder, key);
      if (by_caller == nullptr || by_caller->journal_key != key) [[unlikely]] {
        while (by_caller != nullptr && by_caller->journal_key != key)
          by_caller = by_caller->next_in_bucket;
        if (by_caller == nullptr) break;
      }
      AddCall(*by_caller, number);
      caller_keys[depth] = CallerKey(0, function);
      walk.Enter(depth, by_caller->name_hash);
    }
    if constexpr (!kWithThreadHash) walk.MakeHashesEqual();
    walk_ = walk;
    next_ = number;
  }

  Recorder& recorder_;
  const bool is_repeat_;  // Some entries may have been counted, which only TakeAny looks for.
  const abi::Journal& journal_;
  uint64_t* const caller_keys_;
  abi::HashWalk walk_;
  uint64_t next_;
};

// Fills the frame inside `parent` from an entry. Null if there is no room.
Frame* FrameFor(Recorder& recorder, Frame& parent, uint64_t number) {
  const JournalEntry& entry = recorder.thread->journal->At(number);
  Frame* frame = FrameInside(recorder, parent);
  if (frame == nullptr) return nullptr;
  frame->call = entry.AsCall(number);
  frame->tally = recorder.tallies[entry.function];
  frame->site = frame->tally->site;
  parent.line = frame->call.call_line;
  return frame;
}

// Returns the numbers of the open entries by depth. After them comes that of the innermost's last
// callee, or 0.
const uint64_t* MarkOpenEntries(Recorder& recorder) {
  const abi::Thread& thread = *recorder.thread;
  const uint32_t outer = thread.top->call.depth;
  const uint32_t innermost = abi::DepthOf(thread.cursor);
  uint64_t* open = recorder.open_entries - outer;
  uint64_t number = abi::NumberOf(thread.cursor);
  open[innermost + 1] = 0;
  for (uint32_t depth = std::min(innermost + 1, abi::DepthOf(thread.journal->At(number).token));
       depth > outer; --depth) {
    while (abi::DepthOf(thread.journal->At(number).token) != depth) --number;
    open[depth] = number;
    if (depth <= innermost) thread.journal->At(number).token = abi::TokenOf(0, depth);
  }
  return open;
}

void StartAfterSettled(abi::Thread& thread) {
  thread.cursor = abi::TokenOf(thread.calls, thread.top->call.depth);
  thread.floor = abi::TokenOf(thread.calls + 1, 0);
}

void SettleEntries(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  const uint64_t last = abi::NumberOf(thread.cursor);
  const uint32_t innermost = abi::DepthOf(thread.cursor);
  const uint64_t* open = MarkOpenEntries(recorder);
  Pass pass(recorder);
  InOrder();
  Frame* top = thread.top;
  for (uint32_t depth = top->call.depth + 1; depth <= innermost; ++depth) {
    pass.TakeFinishedBefore(open[depth]);
    pass.TakeAny();
    Frame* frame = top->call.depth + 1 == depth ? FrameFor(recorder, *top, open[depth]) : nullptr;
    frame == nullptr ? CountLoss(abi::kCallsWithoutRoom) : void(top = frame);
  }
  pass.TakeFinishedBefore(last + 1);
  // The frame beyond the top tells what the innermost call has last called.
  if (top->call.depth == innermost && open[innermost + 1] != 0)
    FrameFor(recorder, *top, open[innermost + 1]);
  const abi::Hashes hashes = pass.HashesAt(top->call.depth);
  InOrder();
  static_assert(offsetof(abi::Thread, hashes) % 16 == 0 && offsetof(abi::Thread, calls) % 16 == 0 &&
                offsetof(abi::Thread, top) == offsetof(abi::Thread, calls) + sizeof(uint64_t));
  StorePair(&thread.hashes, hashes.segment, hashes.thread);
  StorePair(&thread.calls, last, Address(top));
  InOrder();
  recorder.is_settling = false;
  StartAfterSettled(thread);
}

}  // namespace

void Settle(Recorder& recorder) {
  abi::Thread& thread = *recorder.thread;
  if (abi::NumberOf(thread.cursor) > thread.calls) SettleEntries(recorder);
  const uint32_t owner = thread.line & abi::kLineOwnerBits;
  Frame* frame = thread.top;
  while (owner != 0 && frame->call.depth > 0 && abi::LineOwner(frame->tally->name_hash) != owner)
    frame = frame->parent;
  if (frame->call.depth > 0) frame->line = thread.line & ~abi::kLineOwnerBits;
  thread.line = thread.top->line;
}

void ResumeJournal(Recorder& recorder, bool may_count) {
  abi::Thread& thread = *recorder.thread;
  const uint32_t depth = thread.top->call.depth;
  StartAfterSettled(thread);
  thread.limit = 0;
  if (thread.journal == nullptr && may_count &&
      ++recorder.probes_without_journal % kProbesBeforeJournal == 0) {
    thread.journal = TakeJournal();
  }
  if (thread.journal == nullptr) return;
  if (thread.calls >= recorder.journal_free_until) {
    const uint64_t until = thread.calls + abi::kMostUnsettledCalls;
    if (until > abi::kJournalCalls) KeepLastCallsUpTo(recorder, until - abi::kJournalCalls);
    recorder.journal_free_until = until;
  }
  if (may_count && depth + abi::kMostUnsettledCalls < abi::kDeepestToken &&
      !KeepsRootAt(recorder, depth + 1)) {
    thread.limit = abi::TokenOf(std::min(recorder.journal_free_until, recorder.checkpoint_at), 0);
  }
}

void KeepLastCalls(Recorder& recorder) { KeepLastCallsUpTo(recorder, UINT64_MAX); }

void ForgetLastCalls(Recorder& recorder) {
  for (CallerTally* tally = std::exchange(recorder.callers_in_journal, nullptr); tally != nullptr;
       tally = tally->next_in_journal) {
    tally->journal_key = 0;
  }
}

void ReleaseJournal(abi::Thread& thread) {
  if (thread.journal != nullptr) GiveBackJournal(std::exchange(thread.journal, nullptr));
}

const Frame* InnermostFrame() {
  if (Epoch() == 0 || t_local.recorder == nullptr) return nullptr;
  if (const uint32_t gate = t_local.gate; gate != kBusyGate) {
    t_local.gate = kBusyGate;
    InOrder();
    Settle(*t_local.recorder);
    InOrder();
    t_local.gate = gate;
  }
  return t_local.thread->top;
}

}  // namespace sensorium::rt
