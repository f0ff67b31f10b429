// The spool is a shared mapping, so a child must not write to its parent's. It maps a new one at
// the same address and puts the open frames back where they were, since the functions that it is
// inside hold pointers to them.
//
// The awkward case is a fork from a signal handler that interrupted a probe. That probe will go on
// with the parent's pointers, so the child is not recorded.
#include "rt/fork.h"

#include <pthread.h>

#include "rt/focus.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/rows.h"
#include "rt/sites.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

using abi::Frame;

struct SavedFrame {
  Frame* place;
  Frame frame;
};

// The parent goes on changing its shadow stack as soon as fork returns, so the child gets a copy.
struct Inheritance {
  bool recording;
  bool inside_probe;
  uint32_t depth;
  uint64_t calls;
  SavedFrame* frames;  // Outermost first.
};
constinit thread_local Inheritance t_inheritance __attribute__((tls_model("initial-exec"))) = {};

// Each frame goes back to its old address, which its function still holds.
void ReopenFrames(Recorder& recorder, const Inheritance& inheritance) {
  abi::Thread& thread = *recorder.thread;
  for (uint32_t index = 0; index < inheritance.depth; ++index) {
    const SavedFrame& saved = inheritance.frames[index];
    abi::Tally* tally = TallyOf(recorder, saved.frame.site);
    if (tally == nullptr || !AdoptPage(saved.place)) break;
    Frame& frame = *saved.place = saved.frame;
    frame.call.flags |= abi::kInherited;
    frame.call.marks = 0;
    frame.tally = tally;
    frame.child = nullptr;
    frame.parent = thread.top;
    thread.top = thread.top->child = &frame;
    EnterFocus(recorder, frame);
  }
  thread.segment->depth_at_start = thread.top->call.depth;
  recorder.root_depth = thread.top->call.depth + 1;
  StoreOpenFrames(recorder, *thread.top, StreamKind::kKept);
}

}  // namespace

void BeforeFork() {
  Inheritance& inheritance = t_inheritance;
  inheritance = {Epoch() != 0, t_local.gate == kBusyGate, 0, 0, nullptr};
  if (!inheritance.recording || inheritance.inside_probe || t_local.thread == nullptr) return;
  t_local.gate = kBusyGate;
  Frame* top = t_local.thread->top;
  inheritance.calls = t_local.thread->calls;
  inheritance.frames = static_cast<SavedFrame*>(MapPrivate(top->call.depth * sizeof(SavedFrame)));
  if (inheritance.frames == nullptr) return;
  inheritance.depth = top->call.depth;
  for (Frame* frame = top; frame->call.depth > 0; frame = frame->parent) {
    inheritance.frames[frame->call.depth - 1] = {frame, *frame};
  }
}

void AfterFork() {
  const Inheritance& inheritance = t_inheritance;
  if (inheritance.frames != nullptr) {
    Syscall(SYS_munmap, inheritance.frames, inheritance.depth * sizeof(SavedFrame));
  }
  if (!inheritance.inside_probe) t_local.gate = kSlowGate;
}

void InForkedChild() {
  const Inheritance& inheritance = t_inheritance;
  Atomic(g_epoch_page.epoch) = 0;
  if (inheritance.recording && inheritance.inside_probe) {
    DetachSpool();  // The interrupted probe will go on with the parent's pointers.
  } else if (inheritance.recording) {
    DiscardRecorder();
    ForgetDescribedSites();
    t_local.origin = {};
    Recorder* recorder = ReplaceSpool() ? StartRecording(true, inheritance.calls) : nullptr;
    t_local.gate = kBusyGate;
    if (recorder != nullptr) ReopenFrames(*recorder, inheritance);
  }
  AfterFork();
}

void WatchForks() { pthread_atfork(BeforeFork, AfterFork, InForkedChild); }

}  // namespace sensorium::rt
