// How far one thread's conversion has come: its open frames and its segment. It writes the gaps,
// segments and checkpoints that lie between the thread's events.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/cmake-sensorium/convert/rows/event_log.h"

namespace sensorium::convert {

class ThreadTimeline {
 public:
  ThreadTimeline(EventLog& log, size_t index, bool is_cut_off);

  void SetTicks(uint64_t ticks) { ticks_ = ticks; }
  // Comes before each row, and says what may have happened unseen to the heap and to objects.
  void NoteWhatIsUnseenAt(const abi::Row& row);
  // Brings the thread to a point after `calls` calls with `depth` frames open.
  void AdvanceTo(uint64_t calls, uint32_t depth);
  // To just before that call, which is stored.
  void AdvanceToCall(uint64_t number, uint32_t depth);
  void CountStoredCall(const Code& code);
  void NextSegment(uint64_t calls, uint32_t depth);
  void EndSegment(uint64_t calls_at_end);
  void WriteSegmentSoFar() { log_.writer.AddSegment(segment_row_); }

  // Ends the payload of a call, a return, a raise or a catch, which is about to be written.
  std::string_view EndStep(const abi::Row& row, bool is_apart);
  int64_t Emit(trace::EventKind kind, const OpenFrame* frame, uint32_t line,
               std::string_view payload);

  const abi::Segment& segment() const { return outline_.segments[segment_index_]; }
  const trace::SegmentRow& segment_row() const { return segment_row_; }
  // Those of its ended segments, stored or not.
  uint64_t calls() const { return calls_; }
  int64_t last_event() const { return last_event_; }
  int64_t end_of_last_case() const { return end_of_last_case_; }
  bool is_cut_off() const { return is_cut_off_; }

  std::vector<OpenFrame> stack;

 private:
  void BeginSegment();
  void NoteWhatTheCaseLacks();

  EventLog& log_;
  const ThreadOutline& outline_;
  const ThreadContents& contents_;
  const bool is_cut_off_;
  size_t segment_index_ = 0;
  trace::SegmentRow segment_row_;
  bool runs_the_case_ = false;
  uint64_t accounted_calls_;           // Each call up to this number has a frame or lies in a gap.
  std::optional<uint64_t> next_step_;  // If a reader can count up to it.
  uint64_t calls_ = 0;
  uint64_t ticks_ = 0;
  int64_t last_event_ = 0;
  int64_t end_of_last_case_ = 0;
};

}  // namespace sensorium::convert
