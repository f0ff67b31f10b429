// The spool is a shared mapping, so a child must not write to its parent's. It maps a new one at
// the same address and puts its Thread back where it was, since the functions that it is inside
// hold pointers to that.
//
// The awkward case is a fork from a signal handler that interrupted a probe. That probe will go on
// with the parent's pointers, so the child is not recorded.
#include "rt/fork.h"

#include <pthread.h>

#include <span>

#include "rt/focus.h"
#include "rt/journal.h"
#include "rt/pool.h"
#include "rt/process.h"
#include "rt/rows.h"
#include "rt/sites.h"
#include "rt/stack.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {
namespace {

using abi::Frame;

// The parent goes on changing its shadow stack as soon as fork returns, so the child gets a copy.
struct Inheritance {
  bool recording;
  bool inside_probe;
  uint32_t depth;
  uint64_t calls;
  Frame* frames;  // Outermost first.
};
constinit thread_local Inheritance t_inheritance __attribute__((tls_model("initial-exec"))) = {};

abi::Thread* AdoptThread(abi::Thread* place, uint64_t calls) {
  if (place == nullptr || !AdoptPage(place)) return nullptr;
  place->calls = calls;
  return place;
}

void ReopenFrames(Recorder& recorder, const Inheritance& inheritance) {
  abi::Thread& thread = *recorder.thread;
  for (const Frame& saved : std::span(inheritance.frames, inheritance.depth)) {
    abi::Tally* tally = TallyOf(recorder, saved.site);
    Frame* frame = FrameInside(recorder, *thread.top);
    if (tally == nullptr || frame == nullptr) break;
    *frame = {saved.call, thread.top, nullptr, saved.site, tally, saved.line};
    frame->call.flags |= abi::kInherited;
    frame->call.marks = 0;
    thread.top = frame;
    thread.line = frame->line;
    EnterFocus(recorder, *frame);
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
  InOrder();
  Settle(*t_local.recorder);
  Frame* top = t_local.thread->top;
  inheritance.calls = t_local.thread->calls;
  inheritance.frames = static_cast<Frame*>(MapPrivate(top->call.depth * sizeof(Frame)));
  if (inheritance.frames == nullptr) return;
  inheritance.depth = top->call.depth;
  for (Frame* frame = top; frame->call.depth > 0; frame = frame->parent) {
    inheritance.frames[frame->call.depth - 1] = *frame;
  }
}

void AfterFork() {
  const Inheritance& inheritance = t_inheritance;
  if (inheritance.frames != nullptr) {
    Syscall(SYS_munmap, inheritance.frames, inheritance.depth * sizeof(Frame));
  }
  if (!inheritance.inside_probe) t_local.gate = kSlowGate;
}

void InForkedChild() {
  const Inheritance& inheritance = t_inheritance;
  Atomic(g_epoch_page.epoch) = 0;
  if (inheritance.recording && inheritance.inside_probe) {
    DetachSpool();  // The interrupted probe will go on with the parent's pointers.
  } else if (inheritance.recording) {
    abi::Thread* place = t_local.thread;
    DiscardRecorder();
    ForgetDescribedSites();
    t_local.origin = {};
    Recorder* recorder =
        ReplaceSpool() ? StartRecording(true, AdoptThread(place, inheritance.calls)) : nullptr;
    t_local.gate = kBusyGate;
    if (recorder != nullptr && recorder->thread == place) ReopenFrames(*recorder, inheritance);
  }
  AfterFork();
}

void WatchForks() { pthread_atfork(BeforeFork, AfterFork, InForkedChild); }

}  // namespace sensorium::rt
