#ifndef QUERY_TRACE_READER_H_
#define QUERY_TRACE_READER_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "query/trace/meta.h"
#include "query/trace/payload.h"
#include "query/trace/schema.h"
#include "query/trace/sqlite.h"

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

// Whether two records are of one exception, so far as they can show it. Serials are a thread's own.
bool IsSameException(const Exception& a, const Exception& b);

// Whether the frame was ended by an exception thrown in at its last suspension.
bool WasThrownInto(const Frame& frame, const std::optional<Event>& last_suspension);

// `cancelled`, `abandoned` or `unwound`: what an exception of this type does to such a frame.
const char* EndingByThrowIn(const std::string& type);

// A key that a finished trace has whenever it declares the capability.
struct WitnessKey {
  const char* capability;
  const char* key;
};

inline constexpr WitnessKey kWitnessKeys[] = {
    {"threads", "threads_started"}, {"threads", "live_threads"},  {"children", "children"},
    {"children", "spawn_syscalls"}, {"children", "audit_errors"}, {"stdin", "stdin_consumed"},
};

// Reads one trace, and never writes to it.
//
// Damage met after opening does not interrupt the caller: the damaged row reads as missing or
// empty, and status() turns bad. Ask status() before believing anything that was read.
class Reader {
 public:
  // The start of a query whose rows ReadEvent takes.
  static constexpr char kSelectEvents[] =
      "SELECT id, thread_id, kind, code_id, ts_ns, frame_id, line, task_id, payload FROM events ";
  enum EventColumn : uint8_t {
    kEventId,
    kEventThread,
    kEventKind,
    kEventCode,
    kEventTime,
    kEventFrame,
    kEventLine,
    kEventTask,
    kEventPayload
  };

  // Refuses a file that is not a trace, is too new, or lacks a table or a required key.
  static absl::StatusOr<std::unique_ptr<Reader>> Open(const std::filesystem::path& path,
                                                      Meta::Extent extent);

  // A TraceFormatError with cause and remedy once damage has been met.
  absl::Status status() const;

  const Meta& meta() const { return meta_; }
  Database& database() { return database_; }

  // Whether the trace has the cpp_ tables. One from another recorder does not.
  bool has_cpp_tables() const { return has_cpp_tables_; }

  int64_t format() const { return meta_["trace_format"].Int().value_or(1); }

  // The prepared form of `sql`, kept for the next caller: finish with its rows before asking again.
  Statement& Cached(std::string_view sql);

  int64_t EventCount() { return database_.QueryInt("SELECT max(id) FROM events").value_or(0); }
  int64_t FrameCount() { return database_.QueryInt("SELECT max(id) FROM frames").value_or(0); }

  const std::map<int64_t, Code>& AllCode();
  const Code& CodeOf(int64_t id);

  std::optional<Frame> FindFrame(int64_t id);
  std::optional<Event> FindEvent(int64_t id);
  Event ReadEvent(const Statement& row);

  // The frame's last YIELD or RESUME.
  std::optional<Event> LastSuspension(int64_t frame_id);

  // The JSON that a `#id` stands for, or else `stored` itself. It lasts until the next call.
  std::string_view JsonOf(std::string_view stored);

  // Decodes JSON, or follows a `#id` into `strings`. The owner, such as e7, is named if it is
  // damaged.
  Payload ReadPayload(std::string_view stored, char owner_letter, int64_t owner_id);

  // The id of the first frame opened by this event or a later one; past the last frame if none is.
  int64_t FirstFrameFrom(int64_t event_id);

 private:
  explicit Reader(const std::filesystem::path& path);

  absl::Status CheckFormat();
  void CheckTables();
  void StandInForLaterFormats(const std::set<std::string>& tables);

  std::filesystem::path path_;
  Database database_;
  Meta meta_;
  bool has_cpp_tables_ = false;
  std::map<std::string, Statement, std::less<>> statements_;
  std::map<int64_t, Code> code_;
  bool has_all_code_ = false;
};

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_READER_H_
