// The tables of a trace and one struct for a row of each. docs/trace-format.md gives their meaning.
// Text in a row is borrowed for the length of the call that takes the row.

#ifndef QUERY_TRACE_SCHEMA_H_
#define QUERY_TRACE_SCHEMA_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sensorium::trace {

inline constexpr int kTraceFormat = 4;

// SQL that creates every table, and SQL to run once they are filled.
extern const char kCreateTablesSql[];
extern const char kCreateIndexesSql[];

// The events that happen inside a frame, neither opening nor closing it. SQLite uses their index
// only for a query that spells this condition the same way.
inline constexpr char kInnerEventCondition[] = "kind <> 'CALL' AND kind <> 'RETURN'";

enum class EventKind : uint8_t { kCall, kReturn, kRaise, kHandled, kYield, kResume, kLine };

inline constexpr std::array<std::string_view, 7> kEventKindNames = {
    "CALL", "RETURN", "RAISE", "HANDLED", "YIELD", "RESUME", "LINE"};

constexpr std::string_view EventKindName(EventKind kind) {
  return kEventKindNames[static_cast<size_t>(kind)];
}

std::optional<EventKind> ParseEventKind(std::string_view name);

enum class ClosedBy : uint8_t { kOpen, kReturn, kUnwind };

using OptionalInt = std::optional<int64_t>;
using OptionalText = std::optional<std::string_view>;

struct CodeObjectRow {
  int64_t id = 0;
  std::string_view file = {};
  std::string_view qualname = {};
  int64_t firstlineno = 0;
};

struct FrameRow {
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
  int64_t id = 0;
  int64_t after_event_id = 0;
  std::string_view stream = {};
  std::string_view data = {};
};

struct TaskRow {
  int64_t id = 0;
  OptionalText name = {};
  int64_t thread_id = 0;
};

struct FingerprintRow {
  int64_t thread_id = 0;
  std::string_view hash = {};
  int64_t n_events = 0;
};

struct TaskFingerprintRow {
  int64_t task_id = 0;
  OptionalText name = {};
  std::string_view hash = {};
  int64_t n_events = 0;
};

struct ThreadRow {
  int64_t id = 0;
  std::string_view name = {};
  OptionalInt starter_thread_id = {};
  OptionalInt starter_frame_id = {};
  int64_t calls = 0;
};

struct CaseRow {
  int64_t task_id = 0;
  OptionalText verdict = {};
  OptionalText file = {};
  OptionalInt line = {};
};

struct SegmentRow {
  int64_t id = 0;
  int64_t thread_id = 0;
  OptionalInt task_id = {};
  OptionalInt first_event_id = {};
  OptionalInt last_event_id = {};
  int64_t calls = 0;
  int64_t stored_calls = 0;
};

struct RootRow {
  int64_t frame_id = 0;
  int64_t segment_id = 0;
};

struct ErrorRow {
  int64_t event_id = 0;
  int64_t frame_id = 0;
  bool discarded = false;
};

struct GapRow {
  int64_t id = 0;
  int64_t segment_id = 0;
  OptionalInt frame_id = {};
  int64_t after_event_id = 0;
  int64_t calls = 0;
};

struct CountRow {
  OptionalInt task_id = {};
  int64_t code_id = 0;
  int64_t calls = 0;
  int64_t stored_calls = 0;
};

struct FrameEndRow {
  int64_t frame_id = 0;
  OptionalInt line = {};
  int64_t last_event_id = 0;
};

struct FailureRow {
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
  int64_t failure_id = 0;
  int64_t frame_id = 0;
  OptionalInt line = {};
  OptionalText payload = {};
};

struct ObjectRow {
  int64_t oid = 0;
  std::string_view type = {};
  int64_t address = 0;
  int64_t size = 0;
  OptionalInt constructed_event_id = {};
  OptionalInt destroyed_event_id = {};
};

struct HeapRow {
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
  int64_t id = 0;
  int64_t code_id = 0;
  int64_t line = 0;
  std::string_view kind = {};
  std::string_view detail = {};  // JSON.
};

struct CheckpointRow {
  int64_t segment_id = 0;
  int64_t step = 0;
  std::string_view hash = {};
  OptionalInt after_event_id = {};
};

struct InitialiserRow {
  std::string_view site = {};
  int64_t segment_id = 0;
  std::string_view hash = {};
  int64_t n_events = 0;
};

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_SCHEMA_H_
