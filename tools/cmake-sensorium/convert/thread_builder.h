// Turns one thread's rows into events, frames, gaps and segments.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_THREAD_BUILDER_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_THREAD_BUILDER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/event_log.h"
#include "tools/cmake-sensorium/convert/thread_rows.h"

namespace sensorium::convert {

class ThreadBuilder {
 public:
  ThreadBuilder(EventLog& log, size_t index, bool is_cut_off, const std::string& symbolizer);

  void Add(const ThreadRows::Item& item, uint64_t ticks);
  // Says how the thread ended, and writes its open frames.
  void Finish();

  const abi::Segment& segment() const { return outline_.segments[segment_index_]; }
  // Those that it made, stored or not.
  uint64_t calls() const { return calls_; }

 private:
  void OnCall(const abi::Row& row, std::string_view body, bool result_is_discarded);
  void OnResumption(const abi::Row& row, std::string_view body, const FunctionPlan& function);
  void OnEnd(const abi::Row& row, std::string_view body);
  void EndWorkOnObject(const OpenFrame& frame);
  void OnReturn(OpenFrame& frame, const abi::Row& row, ByteReader body);
  void OnYield(OpenFrame& frame, std::string_view awaiting);
  void OnRaiseOrCatch(const abi::Row& row);
  void OnStatement(const abi::Row& row, std::string_view body);
  void OnFailure(const abi::Row& row, std::string_view body);

  OpenFrame& Open(const abi::Row& row, const FunctionPlan& function, uint64_t object);
  void FinishCall(OpenFrame& frame, const abi::Row& row);
  // Brings the thread to a point after `calls` calls with `depth` frames open.
  void AdvanceTo(uint64_t calls, uint32_t depth);
  void BeginSegment();
  void EndSegment(uint64_t calls_at_end);
  int64_t Emit(trace::EventKind kind, const OpenFrame* frame, uint32_t line,
               std::string_view payload);
  // Ends the payload of a call, a return, a raise or a catch, which is about to be written.
  std::string_view EndStep(const abi::Row& row, bool is_apart);
  bool RunsTheCase() const;

  // In thread_endings.cc.
  void RaiseFatal(const abi::FailureRecord& record, std::string_view binary,
                  std::string_view sanitizer, std::string_view text);
  int64_t WriteFailure(std::string_view kind, std::string_view file, uint32_t line,
                       std::string_view text);
  void WriteFailureFrames(int64_t failure, uint64_t sequence);
  void WriteUnseenEnding();
  std::optional<std::string> WayOutOfOpenFrames();

  EventLog& log_;
  const ThreadOutline& outline_;
  const ThreadContents& contents_;
  const bool is_cut_off_;
  const std::string& symbolizer_;
  std::vector<OpenFrame> stack_;
  size_t segment_index_ = 0;
  trace::SegmentRow segment_row_;
  uint64_t accounted_calls_;           // Each call up to this number has a frame or lies in a gap.
  std::optional<uint64_t> next_step_;  // If a reader can count up to it.
  uint64_t calls_ = 0;
  uint64_t ticks_ = 0;
  int64_t last_event_ = 0;
  uint32_t last_raised_ = 0;
  uint32_t last_handled_ = 0;
  std::string fatal_;  // The `exc` object that ended the process on this thread.
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_THREAD_BUILDER_H_
