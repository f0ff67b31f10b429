// Writes one thread's failures, and what became of the frames that it left open.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tools/cmake-sensorium/convert/rows/thread_timeline.h"

namespace sensorium::convert {

class ThreadFailures {
 public:
  ThreadFailures(EventLog& log, size_t index, ThreadTimeline& timeline,
                 const std::string& symbolizer)
      : log_(log),
        outline_(log.process.outline.threads[index]),
        contents_(log.contents.threads[index]),
        timeline_(timeline),
        symbolizer_(symbolizer) {}

  // A raise or a catch, which an abort may turn out to be about.
  void NoteException(uint32_t serial, bool is_raise) {
    if (is_raise) last_raised_ = serial;
    last_handled_ = is_raise ? 0 : serial;
  }
  // The `exc` object of the innermost frame, which a signal or an exception has ended.
  std::string EndedBySignal(uint64_t word);
  std::string EndedByException(uint32_t serial);
  void Add(const abi::Row& row, std::string_view body);
  void Finish();

 private:
  void NoteTitle(std::string_view title);
  void Write(const abi::Row& row, const abi::FailureRecord& record, ByteReader& reader);
  // Where an exception left the outermost frame of a test case.
  struct Escape {
    int64_t segment = 0;
    const Code* code = nullptr;
    uint32_t line = 0;
  };

  // Returns whether it has frames, which a runner's verdict has not.
  bool WriteSign(uint64_t sequence, std::string_view file, uint32_t line, std::string_view literal);
  void WriteFailedCheck(std::string_view file, uint32_t line, std::string_view text);
  // Gives the innermost frame, if there is one, the line of the instruction.
  OpenFrame* FindFault(const abi::FailureRecord& record, std::string_view binary);
  std::string FaultJson(std::string_view kind, std::string_view type, std::string_view message,
                        int64_t serial, uint32_t cause);
  void WriteFault(const std::string& type, const std::string& message);
  // Returns whether it is a failure too.
  bool RaiseCaught(const abi::Row& row, const abi::FailureRecord& record, std::string_view binary,
                   std::string_view text);
  void RaiseFatal(const abi::FailureRecord& record, std::string_view binary,
                  std::string_view sanitizer, std::string_view text);
  void WriteFailure(std::string_view kind, std::string_view file, uint32_t line,
                    std::string_view text);
  // For the failure just written.
  void WriteFailureFrames(uint64_t sequence);
  void WriteUnseenEnding();
  std::optional<std::string> WayOutOfOpenFrames();

  EventLog& log_;
  const ThreadOutline& outline_;
  const ThreadContents& contents_;
  ThreadTimeline& timeline_;
  const std::string& symbolizer_;
  uint32_t last_raised_ = 0;
  uint32_t last_handled_ = 0;
  std::string fatal_;  // The `exc` object that ended the process on this thread.
  std::pair<uint64_t, std::string> caught_;  // The last caught signal's sequence and `exc` object.
  std::map<std::pair<std::string, uint64_t>, std::optional<uint32_t>> fault_lines_;
  bool is_line_unsure_ = false;  // Of the failure in hand: its line is only the last one recorded.
  Escape escape_;
  int64_t last_failed_segment_ = 0;
};

}  // namespace sensorium::convert
