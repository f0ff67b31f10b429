// A step is a call, a return, a raise or a catch. Steps are not counted: their
// number follows from the calls and the depth of the stack (abi::EventsSince). Whatever breaks that
// rule is made up for in Thread::adjustment: a raise adds one, and a frame that ends without
// returning takes one away. A step under an initialiser or a signal handler is folded into that
// stretch's own hash and taken out of the count, so the segment's hash is the same whichever thread
// ran the initialiser, and whenever.
#include "rt/steps.h"

#include <iterator>

#include "rt/abi/probes.h"

namespace sensorium::rt {
namespace {

constexpr uint64_t kRaiseStep = 0x5241;
constexpr uint64_t kHandledStep = 0x4841;

abi::Checkpoint HashSoFar(const abi::Thread& thread) {
  return {EventsSince(*thread.segment, thread.calls, thread.top->call.depth, thread.adjustment),
          thread.hashes.segment};
}

// Takes a step that is apart out of its segment's count.
ApartStretch* Divert(Recorder& recorder) {
  if (recorder.apart_count == 0) {
    recorder.before = HashSoFar(*recorder.thread);
    return nullptr;
  }
  recorder.before = abi::kNoCheckpoint;
  --recorder.thread->adjustment;
  ApartStretch& stretch = recorder.apart[recorder.apart_count - 1];
  ++stretch.record.events;
  return &stretch;
}

void EndInnermost(Recorder& recorder) {
  const ApartStretch& stretch = recorder.apart[--recorder.apart_count];
  if (stretch.site == nullptr || stretch.record.events == 0) return;
  Append(recorder.thread->kept, abi::Claim::kKept, abi::RecordKind::kInitialiser,
         {BytesOf(stretch.record), TextOf(stretch.site)});
}

}  // namespace

bool StepIntoCall(Recorder& recorder, const abi::Site& site) {
  abi::Thread& thread = *recorder.thread;
  if (ApartStretch* stretch = Divert(recorder)) {
    if (stretch->record.first_function == 0) stretch->record.first_function = site.id;
    stretch->record.hash = abi::Folded(stretch->record.hash, site.hash);
    ++recorder.checkpoint_at;
    return true;
  }
  if (thread.calls >= recorder.checkpoint_at) {
    recorder.checkpoint_at += abi::kCallsPerCheckpoint;
    const abi::CheckpointRecord record = {thread.segment->index, recorder.before};
    Append(thread.kept, abi::Claim::kKept, abi::RecordKind::kCheckpoint, {BytesOf(record)});
  }
  thread.hashes.Fold(site.hash);
  return false;
}

bool StepInFrame(Recorder& recorder, abi::RowKind kind) {
  const uint64_t step = kind == abi::RowKind::kRaise ? kRaiseStep : kHandledStep;
  ApartStretch* stretch = Divert(recorder);
  ++recorder.thread->adjustment;
  if (stretch != nullptr) stretch->record.hash = abi::Folded(stretch->record.hash, step);
  if (stretch == nullptr) recorder.thread->hashes.Fold(step);
  return stretch != nullptr;
}

void StepOutOfCall(Recorder& recorder, const abi::Frame& frame) {
  if (ApartStretch* stretch = Divert(recorder)) {
    stretch->record.hash += abi::kReturnStep;
  } else if ((frame.call.flags & abi::kApart) != 0) {  // Its stretch ended with a test case.
    recorder.before = abi::kNoCheckpoint;
    --recorder.thread->adjustment;
  } else {
    recorder.thread->hashes.AddReturns(1);
  }
}

void BeginApart(Recorder& recorder, const char* site) {
  if (recorder.apart_count == std::size(recorder.apart)) return;  // It joins the one around it.
  const abi::Thread& thread = *recorder.thread;
  recorder.apart[recorder.apart_count++] = {
      site, thread.top->call.depth, {.segment = thread.segment->index}};
}

void EndApart(Recorder& recorder, const char* site) {
  uint32_t count = recorder.apart_count;
  while (count > 0 && recorder.apart[count - 1].site != site) --count;
  while (count > 0 && recorder.apart_count >= count) EndInnermost(recorder);
}

void EndApartFrom(Recorder& recorder, uint32_t depth) {
  while (recorder.apart_count > 0 && recorder.apart[recorder.apart_count - 1].depth >= depth) {
    EndInnermost(recorder);
  }
}

}  // namespace sensorium::rt

using namespace sensorium::rt;  // NOLINT(google-build-using-namespace)

// A thread that has made no traced call is not started for this: its initialiser may make none.
void __sensorium_initialising(const char* site) {
  if (t_local.recorder == nullptr) {
    t_local.pending_apart = site;
    return;
  }
  const Probe probe;
  if (probe.recorder() != nullptr) BeginApart(*probe.recorder(), site);
}

void __sensorium_initialised(const char* site) {
  if (t_local.pending_apart == site) t_local.pending_apart = nullptr;
  if (t_local.recorder == nullptr || t_local.recorder->apart_count == 0) return;
  const Probe probe;
  if (probe.recorder() != nullptr) EndApart(*probe.recorder(), site);
}
