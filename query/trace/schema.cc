#include "query/trace/schema.h"

#include <algorithm>

namespace sensorium::trace {

// idx_events_inner leaves out calls and returns, which are nearly all rows. Keeping it up as rows
// arrive is cheaper than the scan that would build it afterwards.
const char kCreateTablesSql[] = R"sql(
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file TEXT NOT NULL, qualname TEXT NOT NULL,
  firstlineno INTEGER NOT NULL);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id INTEGER, code_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL, return_event_id INTEGER, depth INTEGER NOT NULL,
  thread_id INTEGER NOT NULL, closed_by TEXT, unwind_exc TEXT, kind TEXT);
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns INTEGER NOT NULL, thread_id INTEGER NOT NULL,
  kind TEXT NOT NULL, frame_id INTEGER, code_id INTEGER, line INTEGER, payload TEXT,
  task_id INTEGER);
CREATE INDEX idx_events_inner ON events (frame_id) WHERE kind <> 'CALL' AND kind <> 'RETURN';
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id INTEGER NOT NULL,
  stream TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name TEXT, thread_id INTEGER NOT NULL);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name TEXT, hash TEXT NOT NULL,
  n_events INTEGER NOT NULL);
CREATE TABLE strings (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cpp_threads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, starter_thread_id INTEGER,
  starter_frame_id INTEGER, calls INTEGER NOT NULL);
CREATE TABLE cpp_cases (task_id INTEGER PRIMARY KEY, verdict TEXT, file TEXT, line INTEGER);
CREATE TABLE cpp_segments (id INTEGER PRIMARY KEY, thread_id INTEGER NOT NULL, task_id INTEGER,
  first_event_id INTEGER, last_event_id INTEGER, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
CREATE TABLE cpp_errors (event_id INTEGER PRIMARY KEY, frame_id INTEGER NOT NULL,
  discarded INTEGER NOT NULL);
CREATE TABLE cpp_roots (frame_id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL);
CREATE TABLE cpp_gaps (id INTEGER PRIMARY KEY, segment_id INTEGER NOT NULL, frame_id INTEGER,
  after_event_id INTEGER NOT NULL, calls INTEGER NOT NULL);
CREATE TABLE cpp_counts (task_id INTEGER, code_id INTEGER NOT NULL, calls INTEGER NOT NULL,
  stored_calls INTEGER NOT NULL);
CREATE TABLE cpp_frame_ends (frame_id INTEGER PRIMARY KEY, line INTEGER,
  last_event_id INTEGER NOT NULL);
CREATE TABLE cpp_failures (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, task_id INTEGER,
  thread_id INTEGER NOT NULL, frame_id INTEGER, after_event_id INTEGER NOT NULL, file TEXT,
  line INTEGER, text TEXT NOT NULL);
CREATE TABLE cpp_failure_frames (failure_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  line INTEGER, payload TEXT);
CREATE TABLE cpp_objects (oid INTEGER PRIMARY KEY, type TEXT NOT NULL, address INTEGER NOT NULL,
  size INTEGER NOT NULL, constructed_event_id INTEGER, destroyed_event_id INTEGER);
CREATE TABLE cpp_heap (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, address INTEGER, size INTEGER,
  allocation_id INTEGER, after_event_id INTEGER NOT NULL, segment_id INTEGER, frame_id INTEGER,
  line INTEGER);
CREATE TABLE cpp_statements (id INTEGER PRIMARY KEY, code_id INTEGER NOT NULL,
  line INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE cpp_checkpoints (segment_id INTEGER NOT NULL, step INTEGER NOT NULL,
  hash TEXT NOT NULL, after_event_id INTEGER);
CREATE TABLE cpp_initialisers (site TEXT NOT NULL, segment_id INTEGER NOT NULL,
  hash TEXT NOT NULL, n_events INTEGER NOT NULL);
)sql";

const char kCreateIndexesSql[] = R"sql(
CREATE INDEX idx_frames_parent ON frames (parent_id);
CREATE INDEX idx_frames_code ON frames (code_id);
CREATE INDEX idx_roots_segment ON cpp_roots (segment_id);
CREATE INDEX idx_gaps_frame ON cpp_gaps (frame_id, after_event_id);
CREATE INDEX idx_gaps_segment ON cpp_gaps (segment_id, ifnull(frame_id, 0));
CREATE INDEX idx_failure_frames ON cpp_failure_frames (frame_id);
)sql";

std::optional<EventKind> ParseEventKind(std::string_view name) {
  const auto* found = std::find(kEventKindNames.begin(), kEventKindNames.end(), name);
  if (found == kEventKindNames.end()) return std::nullopt;
  return static_cast<EventKind>(found - kEventKindNames.begin());
}

}  // namespace sensorium::trace
