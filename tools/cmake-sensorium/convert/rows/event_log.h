// What the threads of one trace share while it is written: ids, time, output and totals.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "query/trace/writer.h"
#include "tools/cmake-sensorium/convert/origins/origin_log.h"
#include "tools/cmake-sensorium/convert/rows/spool_contents.h"
#include "tools/cmake-sensorium/convert/rows/statement_table.h"
#include "tools/cmake-sensorium/convert/values/objects.h"
#include "tools/cmake-sensorium/convert/values/payloads.h"
#include "tools/cmake-sensorium/convert/values/statement_payloads.h"
#include "tools/cmake-sensorium/convert/values/value_json.h"
#include "tools/cmake-sensorium/records/output_log.h"

namespace sensorium::convert {

// A frame whose row is not yet written, because its end is not yet known.
struct OpenFrame {
  trace::FrameRow row;
  const FunctionPlan* function = nullptr;
  uint64_t number = 0;
  uint32_t stack_depth = 0;  // On the shadow stack, where frames that were not stored count too.
  int64_t segment = 0;
  uint32_t line = 0;
  uint32_t call_line = 0;  // In its caller.
  bool result_is_discarded = false;
  uint64_t object = 0;  // The address that it constructs or destroys.
  bool is_outermost_for_object = false;
  FrameLife life;                        // Null until it constructs a variable.
  std::pair<uint32_t, uint64_t> origin;  // The thread and number of its CALL.
  std::string entry_captures;
  std::shared_ptr<FocusedFrame> focus;  // Null until its first statement.
  int64_t statement_start = 0;          // Its own last event.
  uint32_t return_line = 0;             // Once it has come to a `return`.
  bool is_apart = false;
  int64_t last_event = 0;  // While suspended.
};

std::string HashText(uint64_t hash);

class EventLog {
 public:
  EventLog(trace::Writer& writer, const Process& process, SpoolContents& contents,
           const trace::Redactor& redactor, std::vector<OutputChunk> output);

  // Comes before any event, and again whenever the outline has changed.
  void TakeOutline();

  // Gives the event the next id and its time, after any output from before then.
  int64_t Add(trace::EventRow event, uint64_t ticks);
  // Writes the output that a kOutput row marks.
  void AddOutput(uint32_t thread, uint64_t sequence);
  int64_t last_event() const { return last_event_; }
  uint64_t MonotonicNs(uint64_t ticks) const;

  // For a row that there is no room for, or whose frame was not stored.
  void NoteDropped(abi::RowKind kind);
  // For one that makes no sense, as in a damaged spool.
  void NoteUnreadableRow();
  uint64_t raises_dropped() const { return raises_dropped_; }
  uint64_t unreadable_rows() const {
    return unreadable_rows_ + contents.unreadable_records + statement_payloads.unreadable_rows();
  }

  void WriteFrame(const trace::FrameRow& frame);
  // Writes a frame that has no RETURN. With no exception it stays open.
  void WriteUnreturned(OpenFrame& frame, trace::OptionalText exception, int64_t last_event);
  // The `exc` object of a thrown exception, or of a way out that is not a raise.
  std::string ThrownJson(uint32_t serial);
  std::string WayOutJson(std::string_view kind);
  void WriteCheckpoint(int64_t segment, abi::Checkpoint checkpoint, trace::OptionalInt after_event);
  // Writes what is left: output, suspended coroutines and objects.
  void Finish();

  trace::Writer& writer;
  const Process& process;
  SpoolContents& contents;
  Heap heap;
  Objects objects;
  ValueJson json;
  Payloads payloads;
  StatementPayloads statement_payloads;
  StatementTable statements;
  OriginLog origins{writer};

  int64_t last_frame = 0;
  int64_t last_segment = 0;
  int64_t last_gap = 0;
  int64_t last_failure = 0;
  EnumCounts<trace::EventKind> event_counts;
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, uint64_t> stored_calls;  // By case and code.
  std::map<std::pair<uint32_t, uint64_t>, OpenFrame> suspended;              // By origin.
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, int64_t> starter_frames;
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, int64_t> segment_ids;  // By thread and index.
  std::map<uint32_t, int64_t> innermost_frames;    // By thread, of those that stay open.
  std::map<uint32_t, int64_t> last_events;         // By thread.
  std::map<int64_t, std::string> fault_addresses;  // By failure.
  std::map<int64_t, std::string> titles;           // Likewise.
  // By case: the thread of its first failure, and the bytes of that thread's ways by then.
  std::map<uint32_t, std::pair<uint32_t, uint64_t>> first_failures;
  std::string uncaught;  // An `exc` object.

 private:
  void WriteOutput(size_t index);
  // Of the output that has no mark.
  void WriteOutputUpTo(int64_t monotonic_ns);

  std::vector<OutputChunk> output_;
  std::multimap<std::pair<uint32_t, uint64_t>, size_t> unwritten_pieces_;  // Indexes of those.
  size_t next_output_ = 0;
  int64_t last_event_ = 0;
  int64_t frames_written_ = 0;
  uint64_t raises_dropped_ = 0;
  uint64_t unreadable_rows_ = 0;
  double ns_per_tick_ = 0;
};

}  // namespace sensorium::convert
