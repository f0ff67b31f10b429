// One pass over the events, with a stack of open slices for each thread. A CALL or a RESUME pushes
// a slice and a RETURN or a YIELD pops it, and a frame is on at most one stack at a time. The
// awkward case is a frame that was unwound, which has no event for its end: it is popped when its
// thread goes past the last event beneath it, and its end is marked as untimed.

#include "query/format/picture/timeline.h"

#include <algorithm>

#include "query/base/check.h"

namespace sensorium::picture {
namespace {

using trace::EventKind;

class Slicer {
 public:
  explicit Slicer(const FrameIndex& frame_index)
      : frame_index_(frame_index),
        threads_(frame_index.threads().size()),
        running_on_(frame_index.frames().size(), kNone) {}

  Timeline Run() && {
    for (Index index = 0; index < std::ssize(frame_index_.events()); ++index) Take(index);
    for (Thread& thread : threads_) {
      while (!thread.stack.empty()) {
        const bool is_open = TopFrame(thread).closed_by == trace::ClosedBy::kOpen;
        Pop(thread, is_open ? Slice::End::kNever : Slice::End::kUntimed);
      }
    }
    return std::move(timeline_);
  }

 private:
  struct Thread {
    std::vector<Index> stack;  // Of slices.
    Index last_event = 0;
    int64_t last_ns = 0;
  };

  void Take(Index index) {
    const BareEvent& event = frame_index_.events()[index];
    Thread& thread = threads_[event.thread];
    // No event says that a frame was unwound.
    while (!thread.stack.empty() && TopFrame(thread).closed_by != trace::ClosedBy::kOpen &&
           TopFrame(thread).last_event_id < event.id) {
      Pop(thread, Slice::End::kUntimed);
    }
    const bool begins = TraitsOf(event.kind).enters_frame;
    const bool ends = TraitsOf(event.kind).leaves_frame && event.frame != kNone &&
                      running_on_[event.frame] == event.thread;
    while (ends && timeline_.slices[thread.stack.back()].frame != event.frame)
      Pop(thread, Slice::End::kUntimed);

    thread.last_event = index;
    if (event.is_timed) thread.last_ns = event.ns;
    if (begins && event.frame != kNone && running_on_[event.frame] == kNone) Push(thread, index);
    if (ends) Pop(thread, event.is_timed ? Slice::End::kTimed : Slice::End::kUntimed);
    if (event.task_id != 0) ExtendTask(event);
    timeline_.end_ns = std::max(timeline_.end_ns, thread.last_ns);
  }

  const BareFrame& TopFrame(const Thread& thread) const {
    return frame_index_.frames()[timeline_.slices[thread.stack.back()].frame];
  }

  void Push(Thread& thread, Index first_event) {
    const BareEvent& event = frame_index_.events()[first_event];
    timeline_.slices.push_back({.frame = event.frame,
                                .depth = static_cast<Index>(thread.stack.size()),
                                .first_event = first_event});
    thread.stack.push_back(std::ssize(timeline_.slices) - 1);
    running_on_[event.frame] = event.thread;
  }

  void Pop(Thread& thread, Slice::End end) {
    SENSORIUM_DCHECK(!thread.stack.empty());
    Slice& slice = timeline_.slices[thread.stack.back()];
    SENSORIUM_DCHECK(running_on_[slice.frame] == &thread - threads_.data());
    slice.last_event = thread.last_event;
    slice.end_ns = thread.last_ns;
    slice.end = end;
    running_on_[slice.frame] = kNone;
    thread.stack.pop_back();
  }

  void ExtendTask(const BareEvent& event) {
    TaskSpan& span = timeline_.tasks.try_emplace(event.task_id, TaskSpan{event.id}).first->second;
    span.last_event_id = event.id;
    if (!event.is_timed) return;
    span.start_ns = std::min(span.start_ns.value_or(event.ns), event.ns);
    span.end_ns = std::max(span.end_ns, event.ns);
  }

  const FrameIndex& frame_index_;
  std::vector<Thread> threads_;
  std::vector<Index> running_on_;  // For each frame, the thread whose stack it is on.
  Timeline timeline_;
};

}  // namespace

Timeline Timeline::Of(const FrameIndex& frame_index) { return Slicer(frame_index).Run(); }

std::optional<int64_t> TimeBefore(const FrameIndex& frame_index, const trace::Failure& failure) {
  for (Index index = frame_index.EventUpTo(failure.after_event_id); index >= 0; --index) {
    if (frame_index.events()[index].is_timed) return frame_index.events()[index].ns;
  }
  return std::nullopt;
}

}  // namespace sensorium::picture
