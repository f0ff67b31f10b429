#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <initializer_list>
#include <vector>
#include "absl/strings/match.h"
#include "query/model/tables/rows.h"
#include "query/trace/payload.h"
#include "query/trace/schema.h"
#include "query/trace/trace_file.h"

namespace sensorium::trace {

// Before it, a generator or coroutine had a CALL and no frame.
inline constexpr int64_t kFormatThatFramesEveryCall = 3;

struct Code {
  int64_t id = 0;
  std::string file;
  std::string qualname;
  int64_t first_line = 0;
};

struct Frame {
  int64_t id = 0;
  OptionalInt parent_id;
  int64_t code_id = 0;
  int64_t call_event_id = 0;
  OptionalInt return_event_id;
  int64_t depth = 0;
  int64_t thread_id = 0;
  ClosedBy closed_by = ClosedBy::kOpen;
  std::optional<Exception> unwound_by;
  std::string kind;
};

struct Event {
  int64_t id = 0;
  int64_t ts_ns = 0;
  int64_t thread_id = 0;
  EventKind kind = EventKind::kCall;
  OptionalInt frame_id;
  OptionalInt code_id;
  OptionalInt line;
  OptionalInt task_id;
  Payload payload;
};

ClosedBy ParseClosedBy(std::string_view text);

// Whether two records are of one exception, so far as they can show it. Serials are a thread's own.
bool IsSameException(const Exception& a, const Exception& b);

// Whether the frame was ended by an exception thrown in at its last suspension.
bool WasThrownInto(const Frame& frame, const std::optional<Event>& last_suspension);

// `cancelled`, `abandoned` or `unwound`: what an exception of this type does to such a frame.
const char* EndingByThrowIn(const std::string& type);

// Gaps of a segment, or directly under a frame; that follow an event in a range.
struct GapFilter {
  OptionalInt segment_id = {};
  OptionalInt frame_id = {};
  OptionalInt from_event = {};
  OptionalInt before_event = {};
};

// The rows of a trace. Whoever wrote it, every table can be read: Recording::Open adds stand-ins
// for those that the file lacks. EventScan and FrameScan go through the two large tables.
class Reader : public TraceFile {
 public:
  // Ask status() before anything else.
  explicit Reader(const std::filesystem::path& path) : TraceFile(path) {}

  // Where recorders differ in more than which tables are empty.
  bool CountsAllCalls() const { return has_cpp_tables(); }  // Stored or not; it has segments.
  bool NamesThreads() const { return has_cpp_tables(); }
  bool NamesProject() const { return has_cpp_tables(); }
  bool NotesFrameEnds() const { return has_cpp_tables(); }  // Of the frames that have no RETURN.
  bool MarksUntimedRows() const { return has_cpp_tables(); }
  bool HasCompactJson() const { return has_cpp_tables(); }   // Which can be searched undecoded.
  bool HasDeepCaptures() const { return has_cpp_tables(); }  // Of which a row shows only a part.

  // A whole table, by its key if it has one.
  template <typename Row>
  Rows<Row> All() {
    const bool has_key = absl::StrContains(kTables[kTableIndex<Row>].columns, "PRIMARY KEY");
    return Where<Row>({}, has_key ? "ORDER BY 1" : "");
  }

  // The row with this key. Its text lasts until the next call.
  template <typename Row>
  std::optional<Row> Find(int64_t key) {
    static const std::string kSql = SelectFrom<Row>() + " WHERE rowid = ?";
    Statement& row = Cached(kSql).With(key);
    return row.Step() ? std::optional(ReadRow<Row>(row)) : std::nullopt;
  }

  Rows<GapRow> Gaps(const GapFilter& filter);

  // Unless CountsAllCalls, there is a row for each stored call.
  Rows<CountRow> Counts(OptionalInt task_id = {}, OptionalInt code_id = {});

  std::map<std::string, std::string> OutputByStream();

  // In the order of the failures.
  Rows<FailureFrameRow> FramesAtFailures(OptionalInt frame_id = {});

  // The other objects that at some time covered all of its bytes.
  Rows<ObjectRow> ObjectsAround(const ObjectRow& object);

  // Whether any thread may have made calls between two events that were counted and not stored.
  bool WereCallsLeftOut(int64_t from_event, int64_t to_event);

  int64_t FrameCount() { return database().QueryInt("SELECT max(id) FROM frames").value_or(0); }

  const std::map<int64_t, Code>& AllCode();
  const Code& CodeOf(int64_t id);

  // Nothing if there is no id, as for the parent of a root, or no such row.
  std::optional<Frame> FindFrame(OptionalInt id);
  std::optional<Event> FindEvent(OptionalInt id);

  // The frame's last YIELD or RESUME.
  std::optional<Event> LastSuspension(int64_t frame_id);

  // The JSON that a `#id` stands for, or else `stored` itself. It lasts until the next call.
  std::string_view JsonOf(std::string_view stored);

  // Decodes JSON, or follows a `#id` into `strings`. The owner, such as e7, is named if it is
  // damaged.
  Payload ReadPayload(std::string_view stored, char owner_letter, int64_t owner_id);

  // The id of the first frame opened by this event or a later one; past the last frame if none is.
  int64_t FirstFrameFrom(int64_t event_id);

  // The rest is for query/model alone.

  using TraceFile::database;
  using TraceFile::edition;
  bool has_cpp_tables() const { return edition() >= Edition::kCpp0; }
  int64_t format() const { return meta().trace_format.value_or(1); }

  // The prepared form of `sql`, kept for the next caller: finish with its rows before asking again.
  Statement& Cached(std::string_view sql);

  // A part of a WHERE clause with one new parameter. It is left out if it has no value.
  struct Condition {
    const char* sql;
    OptionalInt value;
  };
  Query Select(std::string_view sql);
  Query Select(std::string select, std::initializer_list<Condition> conditions,
               std::string_view rest);

  template <typename Row>
  Rows<Row> Where(std::initializer_list<Condition> conditions, std::string_view rest = "") {
    return Rows<Row>(Select(SelectFrom<Row>(), conditions, rest));
  }

  EventKind KindOf(std::string_view name, int64_t event_id);

 private:
  std::optional<Event> FirstEventOf(Statement& row);

  std::map<std::string, std::vector<std::unique_ptr<Statement>>, std::less<>> idle_;
  std::map<std::string, Statement, std::less<>> statements_;
  std::map<int64_t, Code> code_;
  bool has_all_code_ = false;
};

}  // namespace sensorium::trace
