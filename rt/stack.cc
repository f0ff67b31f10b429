// Each thread has one frame for each depth, which every call at that depth uses again. A function
// holds its frame's address and its call's number, and numbers grow towards the top of the stack,
// so a probe can tell whether its call is still open.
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

Frame* NextFrame(Recorder& recorder) {
  Frame* top = recorder.thread->top;
  if (top->child == nullptr) {
    auto* frame = recorder.arena.New<Frame>();
    if (frame == nullptr) return nullptr;
    frame->parent = top;
    frame->call.depth = top->call.depth + 1;
    top->child = frame;
  }
  return top->child;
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
  const bool is_small = recorder.current_case->room == abi::CaseRoom::kSmallCase;
  if (frame.call.depth > recorder.root_depth ||
      recorder.kept_roots >= (is_small ? abi::kSmallCaseRoots : abi::kKeptRoots)) {
    return false;
  }
  ++recorder.kept_roots;
  return true;
}

}  // namespace

Frame* PushCall(Recorder& recorder, abi::Site* site, const Words& words) {
  abi::Tally* tally = TallyOf(recorder, site);
  Frame* frame = NextFrame(recorder);
  if (tally == nullptr || frame == nullptr) return nullptr;
  abi::CallerTally* by_caller = CallerTallyOf(recorder, site->id);
  if (by_caller == nullptr) return nullptr;
  const bool starts_case = BeginCaseOfCall(recorder, *site, *tally);

  if (tally->calls == 0 && g_experiment == nullptr)
    NoteWay(recorder, abi::kIsEntry | tally->function);
  const bool is_apart = StepIntoCall(recorder, *site);
  // No call from here to the push: if the stack overflowed in one, this would be counted and not
  // open.
  abi::Thread& thread = *recorder.thread;
  if (tally->calls++ == 0) {
    tally->next_used = thread.used_tallies;
    InOrder();
    thread.used_tallies = tally;
  }
  if (by_caller->calls++ == 0) {
    by_caller->next_used = thread.used_callers;
    InOrder();
    thread.used_callers = by_caller;
  }
  SetWords(*frame, words);
  if (is_apart) frame->call.flags = abi::kApart;
  Push(thread, *frame, site, tally);
  if (starts_case) frame->call.marks |= kIsCaseRoot;

  const bool wanted = WithinCaseEvents(recorder) || tally->calls <= abi::kFirstCalls;
  if (tally->is_never_counted == 0 && (recorder.out_of_room || tally->calls >= abi::kFirstCalls))
    by_caller->is_counted = 1;
  const bool is_root = IsKeptRoot(recorder, *frame);
  StoreCall(recorder, *frame, {is_root, wanted, EnterFocus(recorder, *frame)});
  return frame;
}

Frame* OpenResumption(Recorder& recorder, abi::Site* site, const abi::Suspension& state,
                      uint32_t line, uint8_t flags) {
  abi::Tally* tally = TallyOf(recorder, site);
  Frame* frame = NextFrame(recorder);
  if (tally == nullptr || frame == nullptr) return nullptr;
  SetWords(*frame, {state.origin_thread, state.origin_number, 0, 0, 0});
  Push(*recorder.thread, *frame, site, tally);
  --recorder.thread->adjustment;
  recorder.before = abi::kNoCheckpoint;
  frame->call.flags = abi::kResumed | flags | (recorder.apart_count > 0 ? abi::kApart : 0);
  frame->call.call_line = frame->line = line;
  // Even outside the window, since a stored coroutine must have its end.
  EnterFocus(recorder, *frame);
  StoreCall(recorder, *frame, {false, WithinCaseEvents(recorder), tally->focus != nullptr});
  return frame;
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
  if (Pop(recorder, thread, frame, result)) AdvanceRing(recorder);
  if (frame.call.depth < recorder.root_depth) recorder.root_depth = frame.call.depth;
  if ((frame.call.marks & kIsCaseRoot) != 0) {
    NoteReturnToRunner(recorder, recorder.current_case->index);
    EndCase(recorder, left_early ? abi::Verdict::kLeftEarly : abi::Verdict::kUnknown);
  }
}

void CloseFramesDeeperThan(Recorder& recorder, uint32_t depth, Ending ending, uint64_t result) {
  while (recorder.thread->top->call.depth > depth) {
    if (ending != Ending::kException) recorder.has_stray_frames = true;
    CloseInnermost(recorder, ending, result);
  }
}

bool MakeInnermost(Recorder& recorder, abi::Activation activation, Ending ending, uint64_t result) {
  const Frame* open = recorder.thread->top;
  while (open->call.number > activation.number) open = open->parent;
  if (open != activation.frame || open->call.number != activation.number) {
    CountLoss(abi::kFramesOutOfOrder);
    return false;
  }
  CloseFramesDeeperThan(recorder, open->call.depth, ending, result);
  return true;
}

}  // namespace sensorium::rt
