// The tables of a trace, for the writer, the readers and redaction alike. docs/trace-format.md
// gives their meaning, and schema.h has a struct for a row of each.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include <string>
#include "absl/strings/str_split.h"

namespace sensorium::trace {

// What a trace's writer always wrote. Each edition has all the tables and columns of those before
// it.
enum class Edition : uint8_t {
  // Any recorder. Format 4 has the tables of format 3.
  kFormat1 = 1,
  kFormat2,
  kFormat3,
  // cmake-sensorium alone. The digit is the file's `user_version`; release 0.1 wrote kCpp0.
  kCpp0,
  kCpp1,
};

inline constexpr int kUserVersion = 1;

// What a column holds of the program's data, which redaction must visit.
enum class Content : uint8_t {
  kNothing,
  kText,
  kOutput,
  kException,
  kPlaces,
  kPayload,
  kEventPayload,
  kSharedPayload
};

struct Table {
  std::vector<std::string> ColumnNames() const {
    std::vector<std::string> names = absl::StrSplit(columns, ", ");
    for (std::string& column : names) column.resize(column.find(' '));
    return names;
  }

  const char* name;
  Edition since;
  const char* columns;  // As in CREATE TABLE.
  Content content = Content::kNothing;
  const char* content_column = nullptr;
  Edition last_column_since = since;
};

inline constexpr Table kTables[] = {
    {"meta", Edition::kFormat1, "key TEXT PRIMARY KEY, value TEXT NOT NULL"},
    {"code_objects", Edition::kFormat1,
     "id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL, firstlineno INTEGER NOT "
     "NULL"},
    {"frames", Edition::kFormat1,
     "id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL, "
     "call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL, "
     "thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT",
     Content::kException, "unwind_exc", Edition::kFormat3},
    {"events", Edition::kFormat1,
     "id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL, "
     "kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT, "
     "task_id INTEGER",
     Content::kEventPayload, "payload", Edition::kFormat2},
    {"output", Edition::kFormat1,
     "id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL, stream TEXT NOT NULL, "
     "data TEXT NOT NULL",
     Content::kOutput, "data"},
    {"tasks", Edition::kFormat2, "id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL"},
    {"fingerprints", Edition::kFormat1,
     "thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL, n_events INTEGER NOT NULL"},
    {"task_fingerprints", Edition::kFormat3,
     "task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL, n_events INTEGER NOT NULL"},
    {"cpp_threads", Edition::kCpp0,
     "id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER, "
     "starter_frame_id INTEGER, calls INTEGER NOT NULL"},
    {"cpp_cases", Edition::kCpp0,
     "task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER"},
    {"cpp_segments", Edition::kCpp0,
     "id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER, first_event_id INTEGER, "
     "last_event_id INTEGER, calls INTEGER NOT NULL, stored_calls INTEGER NOT NULL"},
    {"cpp_errors", Edition::kCpp0,
     "event_id INTEGER PRIMARY KEY, frame_id INTEGER NOT NULL, discarded INTEGER NOT NULL"},
    {"cpp_roots", Edition::kCpp0, "frame_id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL"},
    {"cpp_gaps", Edition::kCpp0,
     "id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL, frame_id INTEGER, "
     "after_event_id INTEGER NOT NULL, calls INTEGER NOT NULL"},
    {"cpp_counts", Edition::kCpp0,
     "task_id INTEGER, code_id INTEGER NOT NULL, calls INTEGER NOT NULL, "
     "stored_calls INTEGER NOT NULL"},
    {"cpp_callers", Edition::kCpp1,
     "code_id INTEGER NOT NULL, caller_code_id INTEGER, calls INTEGER NOT NULL"},
    {"cpp_frame_ends", Edition::kCpp0,
     "frame_id INTEGER PRIMARY KEY, line INTEGER, last_event_id INTEGER NOT NULL"},
    {"cpp_failures", Edition::kCpp0,
     "id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER, thread_id INTEGER NOT NULL, "
     "frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT, line INTEGER, "
     "text TEXT NOT NULL",
     Content::kText, "text"},
    {"cpp_failure_frames", Edition::kCpp0,
     "failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL, line INTEGER, payload TEXT",
     Content::kPayload, "payload"},
    {"cpp_objects", Edition::kCpp0,
     "oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL, "
     "size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER"},
    {"cpp_heap", Edition::kCpp1,
     "id INTEGER PRIMARY KEY, kind TEXT NOT NULL, address INTEGER, size INTEGER, "
     "allocation_id INTEGER, after_event_id INTEGER NOT NULL, segment_id INTEGER, "
     "frame_id INTEGER, line INTEGER"},
    {"cpp_statements", Edition::kCpp0,
     "id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL, line INTEGER NOT NULL, kind TEXT NOT NULL, "
     "detail TEXT NOT NULL",
     Content::kPlaces, "detail"},
    {"cpp_origins", Edition::kCpp1,
     "id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL, origins TEXT NOT NULL"},
    {"cpp_checkpoints", Edition::kCpp0,
     "segment_id INTEGER NOT NULL, step INTEGER NOT NULL, hash TEXT NOT NULL, "
     "after_event_id INTEGER"},
    {"cpp_initialisers", Edition::kCpp0,
     "site TEXT NOT NULL, segment_id INTEGER NOT NULL, hash TEXT NOT NULL, "
     "n_events INTEGER NOT NULL"},
    {"cpp_functions", Edition::kCpp1,
     "code_id INTEGER PRIMARY KEY, is_test INTEGER NOT NULL, text_hash INTEGER NOT NULL, "
     "branches TEXT NOT NULL"},
    {"cpp_points", Edition::kCpp1,
     "id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL, kind TEXT NOT NULL, line INTEGER NOT NULL, "
     "col INTEGER NOT NULL"},
    {"cpp_ways", Edition::kCpp1, "task_id INTEGER, taken TEXT NOT NULL, before_failure TEXT"},
    // Other recorders may have it too. It is last because redaction must first count the
    // references.
    {"strings", Edition::kCpp0, "id INTEGER PRIMARY KEY, body TEXT NOT NULL",
     Content::kSharedPayload, "body"},
};

// Where a row's table is in kTables.
template <typename Row>
inline constexpr size_t kTableIndex =
    std::ranges::find(kTables, Row::kTable, &Table::name) - kTables;

// References to a row's members. It does not compile unless the row has one for each column.
template <typename Row>
auto CellsOf(Row& row) {
  constexpr auto kColumns =
      std::ranges::count(std::string_view(kTables[kTableIndex<Row>].columns), ',') + 1;
  if constexpr (kColumns == 2) {
    auto& [a, b] = row;
    return std::tie(a, b);
  } else if constexpr (kColumns == 3) {
    auto& [a, b, c] = row;
    return std::tie(a, b, c);
  } else if constexpr (kColumns == 4) {
    auto& [a, b, c, d] = row;
    return std::tie(a, b, c, d);
  } else if constexpr (kColumns == 5) {
    auto& [a, b, c, d, e] = row;
    return std::tie(a, b, c, d, e);
  } else if constexpr (kColumns == 6) {
    auto& [a, b, c, d, e, f] = row;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (kColumns == 7) {
    auto& [a, b, c, d, e, f, g] = row;
    return std::tie(a, b, c, d, e, f, g);
  } else {
    auto& [a, b, c, d, e, f, g, h, i] = row;
    return std::tie(a, b, c, d, e, f, g, h, i);
  }
}

}  // namespace sensorium::trace
