// One pass over the events, with a stack of open calls for each thread. The time between two of a
// thread's events goes to the call on top; if a gap or an untimed event lies between them, it is
// kept apart as shared with counted calls. A frame that was unwound has no event for its end, so
// it is closed when an event shows that a frame below it is running.

#include "query/model/call_times.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "query/model/tables/scans.h"

namespace sensorium::query {
namespace {

class CallTimer {
 public:
  CallTimer(Recording& recording, const Scope& scope)
      : reader_(recording.reader()),
        scope_(scope),
        frames_(reader_, {.first_id = reader_.FirstFrameFrom(scope.first_event_id())}) {
    for (const trace::GapRow& gap : reader_.Gaps({})) {
      if (const trace::Segment* segment = recording.outline().FindSegment(gap.segment_id))
        threads_[segment->thread_id].gaps.push_back(gap.after_event_id);
    }
    for (auto& [id, thread] : threads_) std::ranges::sort(thread.gaps, std::greater());
  }

  StoredCalls Run() && {
    for (EventScan event(reader_,
                         {.first_id = scope_.first_event_id(), .last_id = scope_.last_event_id()});
         event.Next();) {
      if (scope_.HasEvent(event.thread_id(), event.id())) Take(event, threads_[event.thread_id()]);
    }
    for (auto& [id, thread] : threads_) CloseAbove(thread, std::nullopt);
    return std::move(result_);
  }

 private:
  struct OpenCall {
    int64_t frame_id = 0;
    int64_t code_id = 0;
    trace::OptionalInt since_ns;  // Its start, or else the first time that it is seen open.
    bool is_timed = false;
  };
  struct ThreadClock {
    std::vector<OpenCall> stack;
    std::unordered_map<int64_t, int64_t> open_calls;  // By code id.
    std::vector<int64_t> gaps;                        // The nearest last.
    trace::OptionalInt now_ns;
    bool has_missed_calls = false;  // Since then.
  };

  bool FindOpenedFrame(int64_t call_event_id) {
    while (frame_call_id_ < call_event_id)
      frame_call_id_ = frames_.Next() ? frames_.call_event_id() : INT64_MAX;
    return frame_call_id_ == call_event_id;
  }

  void Take(EventScan& event, ThreadClock& thread) {
    const bool is_call = event.kind() == trace::EventKind::kCall;
    if (is_call ? !FindOpenedFrame(event.id()) : !event.frame_id()) return;
    const trace::EventTraits traits = TraitsOf(event.kind());
    if (is_call || !traits.enters_frame)
      CloseAbove(thread, is_call ? frames_.parent_id() : event.frame_id());
    const bool is_timed = !reader_.MarksUntimedRows() || !untimed_.IsMarked(event);
    for (; !thread.gaps.empty() && thread.gaps.back() < event.id(); thread.gaps.pop_back())
      thread.has_missed_calls = true;
    thread.has_missed_calls |= !is_timed;
    if (is_timed) Advance(thread, event.ts_ns());

    if (is_call && !not_direct_.IsMarked(event))
      ++result_.by_caller[{frames_.code_id(), Caller(thread)}];
    if (traits.enters_frame) {
      const int64_t code_id = is_call ? frames_.code_id() : event.code_id().value_or(0);
      thread.stack.push_back({is_call ? frames_.id() : event.frame_id().value_or(0), code_id,
                              is_timed ? thread.now_ns : std::nullopt, is_timed});
      ++thread.open_calls[code_id];
    } else if (traits.leaves_frame && !thread.stack.empty()) {
      Close(thread, is_timed && !traits.is_suspension);
    }
  }

  int64_t Caller(const ThreadClock& thread) {
    if (!thread.stack.empty()) return thread.stack.back().code_id;
    const std::optional<trace::Frame> outside = reader_.FindFrame(frames_.parent_id());
    return outside ? outside->code_id : 0;
  }

  void Advance(ThreadClock& thread, int64_t ns) {
    constexpr int64_t kLatest = int64_t{1} << 62;  // More is damage, and could overflow.
    const int64_t now = std::clamp(ns, thread.now_ns.value_or(0), kLatest);
    // Calls that began unseen since the last time get none of the interval.
    auto call = thread.stack.rbegin();
    for (; call != thread.stack.rend() && !call->since_ns; ++call) call->since_ns = now;
    if (call != thread.stack.rend()) {
      CallTime& time = result_.times[call->code_id];
      (thread.has_missed_calls ? time.counted_ns : time.own_ns) +=
          now - thread.now_ns.value_or(now);
    }
    thread.now_ns = now;
    thread.has_missed_calls = false;
  }

  void Close(ThreadClock& thread, bool is_timed_return) {
    const OpenCall call = thread.stack.back();
    thread.stack.pop_back();
    const int64_t now = thread.now_ns.value_or(0);
    const int64_t elapsed = now - call.since_ns.value_or(now);
    CallTime& time = result_.times[call.code_id];
    if (--thread.open_calls[call.code_id] == 0) time.total_ns += elapsed;
    if (!is_timed_return || !call.is_timed) return;
    ++time.timed_calls;
    time.longest_ns = std::max(time.longest_ns, elapsed);
  }

  void CloseAbove(ThreadClock& thread, trace::OptionalInt frame_id) {
    while (!thread.stack.empty() && thread.stack.back().frame_id != frame_id) Close(thread, false);
  }

  trace::Reader& reader_;
  const Scope& scope_;
  FrameScan frames_;
  int64_t frame_call_id_ = 0;  // Of the row that `frames_` stands on.
  MarkFinder untimed_ = MarkFinder({"untimed"});
  MarkFinder not_direct_ = MarkFinder({"indirect", "inherited"});
  std::unordered_map<int64_t, ThreadClock> threads_;
  StoredCalls result_;
};

}  // namespace

void CallTime::Add(const CallTime& other) {
  timed_calls += other.timed_calls;
  longest_ns = std::max(longest_ns, other.longest_ns);
  total_ns += other.total_ns;
  own_ns += other.own_ns;
  counted_ns += other.counted_ns;
}

StoredCalls MeasureStoredCalls(Recording& recording, const Scope& scope) {
  return CallTimer(recording, scope).Run();
}

}  // namespace sensorium::query
