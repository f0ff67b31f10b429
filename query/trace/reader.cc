#include "query/trace/reader.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/error_kinds.h"

namespace sensorium::trace {
namespace {

constexpr const char* kRequiredKeys[] = {"run_id",
                                         "argv",
                                         "cwd",
                                         "env_hash",
                                         "start_ts",
                                         "end_ts",
                                         "exit_status",
                                         "main_thread_ident",
                                         "fingerprint_basis",
                                         "truncated_count",
                                         "source_hashes",
                                         "recorder",
                                         "lang",
                                         "capabilities"};

constexpr const char* kCommonTables[] = {"code_objects", "frames", "events",
                                         "output",       "tasks",  "fingerprints"};

constexpr const char* kCppTables[] = {
    "cpp_threads", "cpp_cases",      "cpp_segments", "cpp_roots",          "cpp_gaps",
    "cpp_counts",  "cpp_frame_ends", "cpp_failures", "cpp_failure_frames", "cpp_objects"};

// No recorder comes near this. Ignoring larger ids keeps arithmetic on them from overflowing.
constexpr int64_t kMaxFrameId = int64_t{1} << 60;

std::vector<std::string> MissingKeys(const Meta& meta) {
  std::vector<std::string> missing;
  for (const std::string_view key : kRequiredKeys) {
    const bool present = key == "capabilities" ? meta[key].IsObject() : meta[key].IsPresent();
    if (!present) missing.emplace_back(key);
  }
  for (const auto& [capability, key] : kWitnessKeys) {
    if (meta["capabilities"][capability].IsTrue() && !meta[key].IsPresent()) {
      missing.emplace_back(key);
    }
  }
  return missing;
}

Code ReadCode(const Statement& row) {
  return {row.Int(0), std::string(row.Text(1)), std::string(row.Text(2)), row.Int(3)};
}

}  // namespace

bool IsSameException(const Exception& a, const Exception& b) {
  if (a.serial || b.serial) return a.serial == b.serial;
  return std::tie(a.type, a.message, a.oid) == std::tie(b.type, b.message, b.oid);
}

bool WasThrownInto(const Frame& frame, const std::optional<Event>& last_suspension) {
  if (frame.closed_by != ClosedBy::kUnwind || !frame.unwound_by || !last_suspension) return false;
  const std::optional<Exception>& thrown = last_suspension->payload.exception;
  return last_suspension->kind == EventKind::kResume && thrown && thrown->serial &&
         thrown->serial == frame.unwound_by->serial;
}

const char* EndingByThrowIn(const std::string& type) {
  if (type == "CancelledError") return "cancelled";
  return type == "GeneratorExit" ? "abandoned" : "unwound";
}

Reader::Reader(const std::filesystem::path& path)
    : path_(path), database_(path, Database::Mode::kRead) {}

absl::StatusOr<std::unique_ptr<Reader>> Reader::Open(const std::filesystem::path& path,
                                                     Meta::Extent extent) {
  std::unique_ptr<Reader> reader(new Reader(path));
  // One read transaction for the reader's life: otherwise each look-up locks and checks the file.
  reader->database_.Execute("BEGIN");
  reader->meta_ = Meta::Read(reader->database_, extent);
  if (absl::Status status = reader->CheckFormat(); !status.ok()) return status;
  reader->CheckTables();
  if (absl::Status status = reader->status(); !status.ok()) return status;
  return reader;
}

absl::Status Reader::CheckFormat() {
  const Meta format = meta_["trace_format"];
  const std::string recorder = meta_["recorder"].Text().value_or("an unnamed recorder");
  if (format.Real() > kTraceFormat) {
    return TraceFormatError(absl::StrCat(
        "the trace ", path_.string(), " is in format ", format.Describe(), ", from ", recorder,
        "; this sensorium reads up to format ", kTraceFormat, ", so install a newer one"));
  }
  if (format.IsPresent() && !format.Int()) database_.ReportDamage("trace_format is no integer");
  if (format.Int() == kTraceFormat && meta_["incomplete"].Bool() == false) {
    if (const std::vector<std::string> missing = MissingKeys(meta_); !missing.empty()) {
      database_.ReportDamage(
          absl::StrCat(recorder, " finished it without ", absl::StrJoin(missing, ", ")));
    }
  }
  return status();
}

void Reader::CheckTables() {
  std::set<std::string> tables;
  for (Statement rows = database_.Prepare("SELECT name FROM sqlite_master WHERE type = 'table'");
       rows.Step();) {
    tables.emplace(rows.Text(0));
  }
  if (format() < kTraceFormat) StandInForLaterFormats(tables);
  const auto require = [&](const std::string& table) {
    const bool came_later = table == "tasks" && format() < kTraceFormat;
    if (!tables.contains(table) && !came_later) database_.ReportDamage("no such table: " + table);
  };
  std::ranges::for_each(kCommonTables, require);
  has_cpp_tables_ =
      std::ranges::any_of(kCppTables, [&](const char* table) { return tables.contains(table); });
  if (has_cpp_tables_) std::ranges::for_each(kCppTables, require);
}

// A temporary table or view hides the file's own, so that every query can be format 4's.
void Reader::StandInForLaterFormats(const std::set<std::string>& tables) {
  if (!tables.contains("tasks")) {
    database_.Execute("CREATE TEMP TABLE tasks (id INTEGER PRIMARY KEY, name, thread_id)");
  }
  if (!tables.contains("task_fingerprints")) {
    database_.Execute(
        "CREATE TEMP TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name, hash, n_events)");
  }
  for (const auto& [table, column] : {std::pair("events", "task_id"), {"frames", "kind"}}) {
    bool has_column = false;
    for (Statement row = database_.Prepare(absl::StrCat("PRAGMA main.table_info(", table, ")"));
         row.Step();) {
      has_column |= row.Text(1) == column;
    }
    if (has_column || !tables.contains(table)) continue;
    database_.Execute(absl::StrCat("CREATE TEMP VIEW ", table, " AS SELECT *, NULL AS ", column,
                                   " FROM main.", table));
  }
}

absl::Status Reader::status() const {
  const absl::Status& cause = database_.status();
  if (cause.ok()) return cause;
  if (absl::IsDataLoss(cause)) {
    return TraceFormatError(absl::StrCat("the trace ", path_.string(), " is damaged (",
                                         cause.message(), "); delete it and record again"));
  }
  return TraceFormatError(absl::StrCat("cannot read the trace ", path_.string(), " (",
                                       cause.message(),
                                       "); check its permissions and that nothing is writing it"));
}

Statement& Reader::Cached(std::string_view sql) {
  auto statement = statements_.find(sql);
  if (statement == statements_.end()) {
    statement = statements_.emplace(sql, database_.Prepare(sql)).first;
  }
  return statement->second;
}

const std::map<int64_t, Code>& Reader::AllCode() {
  if (!std::exchange(has_all_code_, true)) {
    for (Statement rows =
             database_.Prepare("SELECT id, file, qualname, firstlineno FROM code_objects");
         rows.Step();) {
      code_.emplace(rows.Int(0), ReadCode(rows));
    }
  }
  return code_;
}

const Code& Reader::CodeOf(int64_t id) {
  const auto [code, is_new] = code_.try_emplace(id);
  if (is_new) {
    Statement& row =
        Cached("SELECT id, file, qualname, firstlineno FROM code_objects WHERE id = ?").With(id);
    if (row.Step()) {
      code->second = ReadCode(row);
    } else {
      database_.ReportDamage(absl::StrCat("code object ", id, " is missing"));
    }
  }
  return code->second;
}

std::optional<Frame> Reader::FindFrame(int64_t id) {
  Statement& row = Cached(
      "SELECT parent_id, code_id, call_event_id, return_event_id, depth, thread_id, closed_by,"
      " unwind_exc, kind FROM frames WHERE id = ?");
  if (!row.With(id).Step()) return std::nullopt;
  Frame frame;
  frame.id = id;
  // A parent is always older than its child. Believing anything else could lead round in circles.
  if (const OptionalInt parent = row.OptionalInt(0); parent < id) frame.parent_id = parent;
  frame.code_id = row.Int(1);
  frame.call_event_id = row.Int(2);
  frame.return_event_id = row.OptionalInt(3);
  frame.depth = row.Int(4);
  frame.thread_id = row.Int(5);
  if (row.Text(6) == "return") frame.closed_by = ClosedBy::kReturn;
  if (row.Text(6) == "unwind") frame.closed_by = ClosedBy::kUnwind;
  if (!row.Text(7).empty() && row.Text(7) != "null") {
    frame.unwound_by = DecodeException(row.Text(7));
    if (!frame.unwound_by) database_.ReportDamage(absl::StrCat("bad JSON in f", id));
  }
  frame.kind = row.OptionalText(8).value_or("function");
  return frame;
}

std::optional<Event> Reader::FindEvent(int64_t id) {
  static const std::string kSql = absl::StrCat(kSelectEvents, "WHERE id = ?");
  Statement& row = Cached(kSql).With(id);
  if (!row.Step()) return std::nullopt;
  return ReadEvent(row);
}

Event Reader::ReadEvent(const Statement& row) {
  const int64_t id = row.Int(kEventId);
  const std::optional<EventKind> kind = ParseEventKind(row.Text(kEventKind));
  if (!kind) database_.ReportDamage(absl::StrCat("e", id, " is of no known kind"));
  return {.id = id,
          .ts_ns = row.Int(kEventTime),
          .thread_id = row.Int(kEventThread),
          .kind = kind.value_or(EventKind::kLine),
          .frame_id = row.OptionalInt(kEventFrame),
          .code_id = row.OptionalInt(kEventCode),
          .line = row.OptionalInt(kEventLine),
          .task_id = row.OptionalInt(kEventTask),
          .payload = ReadPayload(row.Text(kEventPayload), 'e', id)};
}

std::optional<Event> Reader::LastSuspension(int64_t frame_id) {
  // The `+` keeps SQLite from another recorder's index on the kind.
  static const std::string kSql =
      absl::StrCat(kSelectEvents, "WHERE frame_id = ? AND ", kInnerEventCondition,
                   " AND +kind IN ('YIELD', 'RESUME') ORDER BY id DESC LIMIT 1");
  Statement& row = Cached(kSql).With(frame_id);
  if (!row.Step()) return std::nullopt;
  return ReadEvent(row);
}

std::string_view Reader::JsonOf(std::string_view stored) {
  if (!stored.starts_with('#')) return stored;
  int64_t string_id = 0;
  std::from_chars(stored.begin() + 1, stored.end(), string_id);
  Statement& row = Cached("SELECT body FROM strings WHERE id = ?").With(string_id);
  return row.Step() ? row.Text(0) : stored;
}

Payload Reader::ReadPayload(std::string_view stored, char owner_letter, int64_t owner_id) {
  Payload payload;
  if (!DecodePayloadInto(JsonOf(stored), payload)) {
    database_.ReportDamage(absl::StrCat("bad JSON in ", std::string(1, owner_letter), owner_id));
    payload = {};
  }
  return payload;
}

int64_t Reader::FirstFrameFrom(int64_t event_id) {
  // Frames are numbered in the order of their calls, so bisection stands in for an index.
  Statement& call_of = Cached("SELECT call_event_id FROM frames WHERE id >= ? ORDER BY id LIMIT 1");
  int64_t low = 1;
  int64_t high = std::min(FrameCount(), kMaxFrameId) + 1;
  while (low < high) {
    const int64_t middle = low + ((high - low) / 2);
    if (call_of.With(middle).Step() && call_of.Int(0) < event_id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace sensorium::trace
