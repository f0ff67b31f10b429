// Each thread has one frame for each depth, which every call at that depth uses again. A function
// holds its call's number, and numbers grow towards the top of the stack, so a probe can find its
// frame or tell that the call is no longer open.
//
// The awkward case is a frame that was left without a probe, as by an exception that passes through
// C. It stays on the stack until a probe runs in a frame below, which closes all that are above
// (MakeInnermost). A probe whose call is not on the stack at all, as after a switch of fibers,
// changes nothing and is counted as a loss.
#include "rt/stack.h"

#include "rt/callers.h"
#include "rt/cases.h"
#include "rt/evidence.h"
#include "rt/experiment.h"
#include "rt/focus.h"
#include "rt/inferred_cases.h"
#include "rt/pool.h"
#include "rt/recent_raises.h"
#include "rt/rows.h"
#include "rt/signs.h"
#include "rt/sites.h"
#include "rt/steps.h"
#include "rt/ways.h"

namespace sensorium::rt {
namespace {

using abi::Ending;
using abi::Frame;

__attribute__((always_inline)) inline void Push(abi::Thread& thread, Frame& frame,
                                                abi::Tally& tally, const Words& words) {
  frame.call = {
      tally.function, thread.top->line, ++thread.calls, {}, frame.call.depth, 0, 0, {}, 0};
  __builtin_memcpy(frame.call.words, words.at, sizeof words);
  frame.site = tally.site;
  frame.tally = &tally;
  frame.line = 0;
  InOrder();
  thread.top = &frame;
  thread.line = 0;
}

void NoteIfFirst(Recorder& recorder, const abi::Tally& tally) {
  if (tally.calls == 0 && g_experiment == nullptr)
    NoteWay(recorder, abi::kIsEntry | tally.function);
}

__attribute__((always_inline)) inline void AddToTally(abi::Thread& thread, abi::Tally& tally) {
  if (tally.calls++ != 0) return;
  tally.next_used = thread.used_tallies;
  InOrder();
  thread.used_tallies = &tally;
}

// Leaves the call in the ring and in its function's tally.
void Pop(Recorder& recorder, Frame& frame, uint64_t result) {
  abi::Thread& thread = *recorder.thread;
  const abi::FinishedCall finished = {frame.call, result, thread.calls};
  CopyFinished(*recorder.ring_next, finished);
  CopyFinished(frame.tally->last, finished);
  InOrder();
  thread.top = frame.parent;
  thread.line = frame.parent->line;
  recorder.ring_next + 1 == recorder.ring_end ? AdvanceRing(recorder) : void(++recorder.ring_next);
}

// Spends two of the case's events: a stored call gets its return.
bool WithinCaseEvents(Recorder& recorder) {
  abi::Case& current = *recorder.current_case;
  if (!recorder.storing || g_control->retain_all != 0 || current.selected != 0) {
    return recorder.storing;
  }
  const uint64_t stored = Atomic(current.stored_events).fetch_add(2, std::memory_order_relaxed);
  const bool is_small_case = current.room == abi::CaseRoom::kSmallCase;
  if (is_small_case ? stored >= abi::kSmallCaseEvents
                    : current.room == abi::CaseRoom::kSmallSuite &&
                          recorder.thread->segment->Weight() > abi::kSmallSuiteWeight) {
    Atomic(current.is_cut_short) = 1;
    NoteDrop(abi::kOverAllowance);
    recorder.out_of_room = is_small_case;
    recorder.storing = false;
  } else if (stored >= abi::kCaseEvents) {
    NoteDrop(abi::kOverCaseEvents);
    recorder.storing = false;
  }
  return recorder.storing;
}

bool IsKeptRoot(Recorder& recorder, const Frame& frame) {
  if (frame.site->function().is_main) return true;
  if (!KeepsRootAt(recorder, frame.call.depth)) return false;
  ++recorder.kept_roots;
  return true;
}

}  // namespace

Frame* FrameInside(Recorder& recorder, Frame& parent) {
  if (parent.child == nullptr) {
    auto* frame = recorder.arena.New<Frame>();
    if (frame == nullptr) return nullptr;
    frame->parent = &parent;
    frame->call.depth = parent.call.depth + 1;
    parent.child = frame;
  }
  return parent.child;
}

bool KeepsRootAt(const Recorder& recorder, uint32_t depth) {
  const bool is_small = recorder.current_case->room == abi::CaseRoom::kSmallCase;
  return depth <= recorder.root_depth &&
         recorder.kept_roots < (is_small ? abi::kSmallCaseRoots : abi::kKeptRoots);
}

void CopyFinished(abi::FinishedCall& to, const abi::FinishedCall& from) {
  to.call.number = from.call.number;
  InOrder();
  to = from;
}

bool StartCounting(abi::Site* site) {
  const CountingProbe probe;
  Recorder* recorder = probe.recorder();
  if (recorder == nullptr || !recorder->out_of_room || site->function().is_main ||
      recorder->thread->cursor >= recorder->thread->limit) {
    return false;
  }
  abi::Tally* tally = TallyOf(*recorder, site);
  if (tally == nullptr || tally->is_never_counted != 0 || MayBeCase(site->role, *tally))
    return false;
  NoteIfFirst(*recorder, *tally);
  AddToTally(*recorder->thread, *tally);
  recorder->is_counted[tally->function] = true;
  return true;
}

bool PushCall(Recorder& recorder, abi::Site* site, const Words& words) {
  abi::Thread& thread = *recorder.thread;
  abi::Tally* tally = TallyOf(recorder, site);
  Frame* frame = FrameInside(recorder, *thread.top);
  if (tally == nullptr || frame == nullptr) return false;
  abi::CallerTally* by_caller = CallerTallyOf(recorder, *tally, thread.top->call.function);
  if (by_caller == nullptr) return false;
  const bool starts_case = BeginCaseOfCall(recorder, *site, *tally);

  NoteIfFirst(recorder, *tally);
  const bool is_apart = StepIntoCall(recorder, *site);
  // No call from here to the push: if the stack overflowed in one, this would be counted and not
  // open.
  AddToTally(thread, *tally);
  CountCall(thread, *by_caller, by_caller->Newest());
  Push(thread, *frame, *tally, words);
  if (is_apart) frame->call.flags = abi::kApart;
  if (starts_case) frame->call.marks |= kIsCaseRoot;

  const bool wanted = WithinCaseEvents(recorder) || tally->calls <= abi::kFirstCalls;
  if (tally->is_never_counted == 0 && (recorder.out_of_room || tally->calls >= abi::kFirstCalls) &&
      !MayYetBeCase(recorder, *site, *tally)) {
    recorder.is_counted[tally->function] = true;
  }
  const bool is_root = IsKeptRoot(recorder, *frame);
  StoreCall(recorder, *frame, {is_root, wanted, EnterFocus(recorder, *frame)});
  return true;
}

bool OpenResumption(Recorder& recorder, abi::Site* site, const abi::Suspension& state,
                    uint32_t line, uint8_t flags) {
  abi::Thread& thread = *recorder.thread;
  abi::Tally* tally = TallyOf(recorder, site);
  Frame* frame = FrameInside(recorder, *thread.top);
  if (tally == nullptr || frame == nullptr) return false;
  Push(thread, *frame, *tally, {state.origin_thread, state.origin_number, 0, 0, 0});
  --thread.adjustment;
  recorder.before = abi::kNoCheckpoint;
  frame->call.flags = abi::kResumed | flags | (recorder.apart_count > 0 ? abi::kApart : 0);
  frame->call.call_line = frame->line = thread.line = line;
  // Even outside the window, since a stored coroutine must have its end.
  EnterFocus(recorder, *frame);
  StoreCall(recorder, *frame, {false, WithinCaseEvents(recorder), tally->focus != nullptr});
  return true;
}

void CloseInnermost(Recorder& recorder, Ending ending, uint64_t result) {
  abi::Thread& thread = *recorder.thread;
  Frame& frame = *thread.top;
  if (recorder.apart_count > 0) EndApartFrom(recorder, frame.call.depth);
  if (ending == Ending::kReturn || ending == Ending::kReturnUnseen) {
    StepOutOfCall(recorder, frame);
  } else {
    recorder.before = abi::kNoCheckpoint;
    --thread.adjustment;
  }
  const bool left_early =
      (frame.call.marks & kIsCaseRoot) != 0 &&
      (ending == Ending::kException || ending == Ending::kLongjmp || ending == Ending::kSignal);
  if (left_early && ending != Ending::kSignal) {  // A signal has a row of its own.
    RecordCaseFailure(recorder, abi::FailureKind::kLeftEarly,
                      frame.site->module()->table() + frame.site->function().file,
                      frame.line & abi::kLineBits,
                      ending == Ending::kException ? "the test function was left by an exception"
                                                   : "the test function was left by longjmp");
  }
  frame.call.ending = ending;
  if ((frame.call.marks & (kInCaseStream | kInFocusChunk)) != 0) StoreEnd(recorder, frame, result);
  if ((frame.call.marks & kInRecentRaises) != 0) AddRecentEnd(recorder, frame, result);
  if ((frame.call.marks & kOpensWindow) != 0) recorder.in_window = false;
  Pop(recorder, frame, result);
  if (frame.call.depth < recorder.root_depth) recorder.root_depth = frame.call.depth;
  if ((frame.call.marks & kIsCaseRoot) != 0) {
    NoteReturnToRunner(recorder, recorder.current_case->index);
    EndCase(recorder, left_early ? abi::Verdict::kLeftEarly : abi::Verdict::kUnknown);
  }
}

void CloseFramesDeeperThan(Recorder& recorder, uint32_t depth, Ending ending, uint64_t result) {
  while (recorder.thread->top->call.depth > depth) CloseInnermost(recorder, ending, result);
}

Frame* MakeInnermost(Recorder& recorder, abi::Activation activation, Ending ending,
                     uint64_t result) {
  const uint64_t number = abi::NumberOf(activation.token);
  Frame* open = recorder.thread->top;
  while (open->call.number > number) open = open->parent;
  if (activation.line != &recorder.thread->line || open->call.number != number) {
    CountLoss(abi::kFramesOutOfOrder);
    return nullptr;
  }
  CloseFramesDeeperThan(recorder, open->call.depth, ending, result);
  return open;
}

}  // namespace sensorium::rt
