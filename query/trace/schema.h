// A struct for a row of each table of tables.h, with a member for each column, in order. Text in a
// row is borrowed: until the writer has taken the row, or the reader moves to the next.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "query/base/enum_names.h"

namespace sensorium::trace {

inline constexpr int kTraceFormat = 4;

// The events that happen inside a frame, neither opening nor closing it. SQLite uses their index
// only for a query that spells this condition the same way.
inline constexpr char kInnerEventCondition[] = "kind <> 'CALL' AND kind <> 'RETURN'";

enum class EventKind : uint8_t { kCall, kReturn, kRaise, kHandled, kYield, kResume, kLine };
SENSORIUM_ENUM_NAMES(EventKind, {kCall, "CALL"}, {kReturn, "RETURN"}, {kRaise, "RAISE"},
                     {kHandled, "HANDLED"}, {kYield, "YIELD"}, {kResume, "RESUME"},
                     {kLine, "LINE"});

// Code that treats several kinds alike asks this, so that a new kind is placed once.
struct EventTraits {
  bool is_step = false;  // It is part of the hash, and `diff` compares it.
  bool has_values = false;
  bool is_exception = false;
  bool is_suspension = false;
  bool enters_frame = false;
  bool leaves_frame = false;
};

constexpr EventTraits TraitsOf(EventKind kind) {
  switch (kind) {
    case EventKind::kCall:
      return {.is_step = true, .has_values = true, .enters_frame = true};
    case EventKind::kReturn:
      return {.is_step = true, .has_values = true, .leaves_frame = true};
    case EventKind::kRaise:
    case EventKind::kHandled:
      return {.is_step = true, .is_exception = true};
    case EventKind::kYield:
      return {.is_suspension = true, .leaves_frame = true};
    case EventKind::kResume:
      return {.is_suspension = true, .enters_frame = true};
    case EventKind::kLine:
      return {.has_values = true};
  }
  return {};
}

enum class ClosedBy : uint8_t { kOpen, kReturn, kUnwind };

using OptionalInt = std::optional<int64_t>;
using OptionalText = std::optional<std::string_view>;

struct CodeObjectRow {
  static constexpr std::string_view kTable = "code_objects";
  int64_t id = 0;
  std::string_view file = {};
  std::string_view qualname = {};
  int64_t firstlineno = 0;
};

struct FrameRow {
  static constexpr std::string_view kTable = "frames";
  int64_t id = 0;
  OptionalInt parent_id = {};
  int64_t code_id = 0;
  int64_t call_event_id = 0;
  OptionalInt return_event_id = {};
  int64_t depth = 0;
  int64_t thread_id = 0;
  ClosedBy closed_by = ClosedBy::kOpen;
  OptionalText unwind_exc = {};
  std::string_view kind = "function";
};

struct EventRow {
  static constexpr std::string_view kTable = "events";
  int64_t id = 0;
  int64_t ts_ns = 0;
  int64_t thread_id = 0;
  EventKind kind = EventKind::kCall;
  OptionalInt frame_id = {};
  OptionalInt code_id = {};
  OptionalInt line = {};
  std::string_view payload = {};  // JSON; empty is stored as NULL.
  OptionalInt task_id = {};
};

struct OutputRow {
  static constexpr std::string_view kTable = "output";
  int64_t id = 0;
  int64_t after_event_id = 0;
  std::string_view stream = {};
  std::string_view data = {};
};

struct TaskRow {
  static constexpr std::string_view kTable = "tasks";
  int64_t id = 0;
  OptionalText name = {};
  int64_t thread_id = 0;
};

struct FingerprintRow {
  static constexpr std::string_view kTable = "fingerprints";
  int64_t thread_id = 0;
  std::string_view hash = {};
  int64_t n_events = 0;
};

struct TaskFingerprintRow {
  static constexpr std::string_view kTable = "task_fingerprints";
  int64_t task_id = 0;
  OptionalText name = {};
  std::string_view hash = {};
  int64_t n_events = 0;
};

struct StringRow {
  static constexpr std::string_view kTable = "strings";
  int64_t id = 0;
  std::string_view body = {};
};

struct ThreadRow {
  static constexpr std::string_view kTable = "cpp_threads";
  int64_t id = 0;
  std::string_view name = {};
  OptionalInt starter_thread_id = {};
  OptionalInt starter_frame_id = {};
  int64_t calls = 0;
};

struct CaseRow {
  static constexpr std::string_view kTable = "cpp_cases";
  int64_t task_id = 0;
  OptionalText verdict = {};
  OptionalText file = {};
  OptionalInt line = {};
};

struct SegmentRow {
  static constexpr std::string_view kTable = "cpp_segments";
  int64_t id = 0;
  int64_t thread_id = 0;
  OptionalInt task_id = {};
  OptionalInt first_event_id = {};
  OptionalInt last_event_id = {};
  int64_t calls = 0;
  int64_t stored_calls = 0;
};

struct RootRow {
  static constexpr std::string_view kTable = "cpp_roots";
  int64_t frame_id = 0;
  int64_t segment_id = 0;
};

struct ErrorRow {
  static constexpr std::string_view kTable = "cpp_errors";
  int64_t event_id = 0;
  int64_t frame_id = 0;
  bool discarded = false;
};

struct GapRow {
  static constexpr std::string_view kTable = "cpp_gaps";
  int64_t id = 0;
  int64_t segment_id = 0;
  OptionalInt frame_id = {};
  int64_t after_event_id = 0;
  int64_t calls = 0;
};

struct CountRow {
  static constexpr std::string_view kTable = "cpp_counts";
  OptionalInt task_id = {};
  int64_t code_id = 0;
  int64_t calls = 0;
  int64_t stored_calls = 0;
};

struct CallerRow {
  static constexpr std::string_view kTable = "cpp_callers";
  int64_t code_id = 0;
  OptionalInt caller_code_id = {};
  int64_t calls = 0;
};

struct FrameEndRow {
  static constexpr std::string_view kTable = "cpp_frame_ends";
  int64_t frame_id = 0;
  OptionalInt line = {};
  int64_t last_event_id = 0;
};

struct FailureRow {
  static constexpr std::string_view kTable = "cpp_failures";
  int64_t id = 0;
  std::string_view kind = {};
  OptionalInt task_id = {};
  int64_t thread_id = 0;
  OptionalInt frame_id = {};
  int64_t after_event_id = 0;
  OptionalText file = {};
  OptionalInt line = {};
  std::string_view text = {};
};

struct FailureFrameRow {
  static constexpr std::string_view kTable = "cpp_failure_frames";
  int64_t failure_id = 0;
  int64_t frame_id = 0;
  OptionalInt line = {};
  OptionalText payload = {};
};

struct ObjectRow {
  static constexpr std::string_view kTable = "cpp_objects";
  int64_t oid = 0;
  std::string_view type = {};
  int64_t address = 0;
  int64_t size = 0;
  OptionalInt constructed_event_id = {};
  OptionalInt destroyed_event_id = {};
};

struct HeapRow {
  static constexpr std::string_view kTable = "cpp_heap";
  int64_t id = 0;
  std::string_view kind = {};
  OptionalInt address = {};
  OptionalInt size = {};
  OptionalInt allocation_id = {};
  int64_t after_event_id = 0;
  OptionalInt segment_id = {};
  OptionalInt frame_id = {};
  OptionalInt line = {};
};

struct StatementRow {
  static constexpr std::string_view kTable = "cpp_statements";
  int64_t id = 0;
  int64_t code_id = 0;
  int64_t line = 0;
  std::string_view kind = {};
  std::string_view detail = {};  // JSON.
};

struct OriginsRow {
  static constexpr std::string_view kTable = "cpp_origins";
  int64_t id = 0;  // Both are of the first.
  int64_t after_event_id = 0;
  std::string_view origins = {};  // An OriginBlock.
};

struct CheckpointRow {
  static constexpr std::string_view kTable = "cpp_checkpoints";
  int64_t segment_id = 0;
  int64_t step = 0;
  std::string_view hash = {};
  OptionalInt after_event_id = {};
};

struct InitialiserRow {
  static constexpr std::string_view kTable = "cpp_initialisers";
  std::string_view site = {};
  int64_t segment_id = 0;
  std::string_view hash = {};
  int64_t n_events = 0;
};

struct FunctionRow {
  static constexpr std::string_view kTable = "cpp_functions";
  int64_t code_id = 0;
  bool is_test = false;
  int64_t text_hash = 0;
  std::string_view branches = {};  // JSON.
};

struct PointRow {
  static constexpr std::string_view kTable = "cpp_points";
  int64_t id = 0;
  int64_t code_id = 0;
  std::string_view kind = {};
  int64_t line = 0;
  int64_t col = 0;
};

struct WaysRow {
  static constexpr std::string_view kTable = "cpp_ways";
  OptionalInt task_id = {};
  std::string_view taken = {};       // As ways.h spells a set,
  OptionalText before_failure = {};  // and a list.
};

}  // namespace sensorium::trace
