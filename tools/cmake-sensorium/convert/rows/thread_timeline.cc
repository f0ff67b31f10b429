// Most calls may have no row. But calls are numbered, and every row says how many its thread had
// made and how deep the stack was, so what is missing before a row can be worked out. Each call up
// to `accounted_calls_` has a frame or lies in a gap, and AdvanceTo restores that by writing a gap.
// It also closes the frames that are deeper than the row, whose ends were not stored. The heap and
// the objects are told, since anything may have happened to them in between.
#include "tools/cmake-sensorium/convert/rows/thread_timeline.h"

#include "tools/cmake-sensorium/convert/rows/thread_rows.h"

namespace sensorium::convert {

ThreadTimeline::ThreadTimeline(EventLog& log, size_t index, bool is_cut_off)
    : log_(log),
      outline_(log.process.outline.threads[index]),
      contents_(log.contents.threads[index]),
      is_cut_off_(is_cut_off),
      accounted_calls_(outline_.segments.front().calls_at_start) {
  BeginSegment();
}

void ThreadTimeline::NextSegment(uint64_t calls, uint32_t depth) {
  AdvanceTo(calls, depth);
  EndSegment(calls);
  NoteWhatTheCaseLacks();
  if (runs_the_case_) end_of_last_case_ = last_event_;
  ++segment_index_;
  BeginSegment();
  NoteWhatTheCaseLacks();
}

// A thread's gap is not known until its next stored row, which may be long after another's rows.
void ThreadTimeline::NoteWhatTheCaseLacks() {
  const Process& process = log_.process;
  const bool is_taken = IsTaken(process, segment()) && !is_cut_off_;
  if (!is_taken) log_.heap.NoteUnseenChange(log_.last_event());
  if (process.outline.threads.size() == 1) return;
  const uint64_t whole_until = process.outline.cases.at(segment().case_index).state.whole_until;
  if (!is_taken || (whole_until != 0 && ticks_ >= whole_until)) log_.objects.NoteGap();
}

void ThreadTimeline::NoteWhatIsUnseenAt(const abi::Row& row) {
  NoteWhatTheCaseLacks();
  if (row.ticks != 0) return log_.heap.EnterEpoch(row.heap_epoch, log_.last_event());
  log_.heap.NoteUnseenChange(log_.last_event());
  if (log_.process.outline.threads.size() > 1) log_.objects.NoteGap();
}

void ThreadTimeline::BeginSegment() {
  segment_row_ = {.id = ++log_.last_segment, .thread_id = outline_.state.id};
  if (segment().case_index != 0) segment_row_.task_id = segment().case_index;
  log_.segment_ids[{outline_.state.id, segment().index}] = segment_row_.id;
  runs_the_case_ =
      segment().case_index != 0 &&
      log_.process.outline.cases.at(segment().case_index).state.thread == outline_.state.id;
  next_step_ = 0;
}

// Counts leave out a coroutine's resumptions, but a spool that was cut off may have lost them.
void ThreadTimeline::EndSegment(uint64_t calls_at_end) {
  uint64_t calls = 0;
  for (const abi::CountEntry& count : contents_.counts[segment_index_]) calls += count.calls;
  if (is_cut_off_ || calls == 0) calls = std::max(calls, calls_at_end - segment().calls_at_start);
  segment_row_.calls = std::max(static_cast<int64_t>(calls), segment_row_.stored_calls);
  calls_ += segment_row_.calls;
  log_.writer.AddSegment(segment_row_);
}

void ThreadTimeline::AdvanceTo(uint64_t calls, uint32_t depth) {
  while (!stack.empty() && stack.back().stack_depth > depth) {
    log_.WriteUnreturned(stack.back(), log_.WayOutJson("unrecorded"), last_event_);
    stack.pop_back();
    log_.objects.NoteGap();
  }
  if (calls <= accounted_calls_) return;
  const bool in_frame =
      !stack.empty() && (stack.back().segment == segment_row_.id || !runs_the_case_);
  log_.objects.NoteGap();
  // A reader that falls behind a running process skips rows of every kind.
  if (log_.process.IsSeenRunning()) log_.heap.NoteUnseenChange(log_.last_event());
  next_step_.reset();
  log_.writer.AddGap({++log_.last_gap, segment_row_.id,
                      in_frame ? stack.back().row.id : trace::OptionalInt(), log_.last_event(),
                      static_cast<int64_t>(calls - accounted_calls_)});
  accounted_calls_ = calls;
}

void ThreadTimeline::AdvanceToCall(uint64_t number, uint32_t depth) {
  AdvanceTo(number - 1, depth - 1);
  accounted_calls_ = std::max(accounted_calls_, number);
}

void ThreadTimeline::CountStoredCall(const Code& code) {
  ++segment_row_.stored_calls;
  ++log_.stored_calls[{segment().case_index, code.id}];
}

int64_t ThreadTimeline::Emit(trace::EventKind kind, const OpenFrame* frame, uint32_t line,
                             std::string_view payload) {
  trace::EventRow event{.thread_id = outline_.state.id, .kind = kind, .payload = payload};
  if (frame != nullptr) event.code_id = frame->row.code_id;
  if (frame != nullptr && kind != trace::EventKind::kCall) event.frame_id = frame->row.id;
  if (line != 0) event.line = line;
  if (runs_the_case_) event.task_id = segment().case_index;
  last_event_ = log_.Add(event, ticks_);
  if (!segment_row_.first_event_id) segment_row_.first_event_id = last_event_;
  segment_row_.last_event_id = last_event_;
  return last_event_;
}

std::string_view ThreadTimeline::EndStep(const abi::Row& row, bool is_apart) {
  if (is_apart) {
    log_.json.PutTrue("apart");
  } else if (row.before.steps != abi::kNoCheckpoint.steps) {
    if (next_step_ != row.before.steps)
      log_.WriteCheckpoint(segment_row_.id, row.before, log_.last_event());
    next_step_ = row.before.steps + 1;
  } else {
    next_step_.reset();
  }
  return log_.json.End();
}

}  // namespace sensorium::convert
