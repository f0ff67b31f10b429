#include "test/unit/query/foreign_trace.h"

#include <gmock/gmock.h>

#include <string_view>

#include "absl/strings/str_cat.h"

namespace sensorium::test {
namespace {

using Text = std::string_view;

constexpr char kTables[] = R"sql(
PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE code_objects (id INTEGER PRIMARY KEY, file, qualname, firstlineno);
CREATE TABLE frames (id INTEGER PRIMARY KEY, parent_id, code_id, call_event_id, return_event_id,
  depth, thread_id, closed_by, unwind_exc, kind);
CREATE TABLE events (id INTEGER PRIMARY KEY, ts_ns, thread_id, kind, frame_id, code_id, line,
  payload, task_id);
CREATE TABLE output (id INTEGER PRIMARY KEY, after_event_id, stream, data);
CREATE TABLE tasks (id INTEGER PRIMARY KEY, name, thread_id);
CREATE TABLE fingerprints (thread_id INTEGER PRIMARY KEY, hash, n_events);
CREATE TABLE task_fingerprints (task_id INTEGER PRIMARY KEY, name, hash, n_events);
CREATE INDEX idx_events_kind ON events (kind);
INSERT INTO meta VALUES ('argv', '["prog", "a b"]'), ('cwd', '"/p"'), ('env_hash', '"0"'),
  ('start_ts', '1.0'), ('end_ts', '2.0'), ('exit_status', '0'), ('truncated_count', '0'),
  ('source_hashes', '{}'), ('incomplete', 'false');
)sql";

std::filesystem::path NewFile(const trace::Store& store, const std::string& run_id) {
  EXPECT_EQ(store.PrepareForWriting(), absl::OkStatus());
  EXPECT_EQ(ReplaceFile(store.TracePath(run_id), ""), absl::OkStatus());
  return store.TracePath(run_id);
}

std::string About(const std::string& exception, const std::string& more) {
  return absl::StrCat(R"({"exc":)", exception, more.empty() ? "" : ",", more, "}");
}

}  // namespace

ForeignTrace::ForeignTrace(const trace::Store& store, const std::string& run_id,
                           const std::string& lang, int format)
    : database_(NewFile(store, run_id), trace::Database::Mode::kWrite), format_(format) {
  Sql(kTables).Meta("run_id", '"' + run_id + '"');
  if (format > 1) Meta("trace_format", absl::StrCat(format));
  if (format < 4) return;
  Meta("lang", '"' + lang + '"').Meta("recorder", R"("rec 1.2")").Meta("main_thread_ident", "1");
  Meta("fingerprint_basis", R"("per-task")").Meta("capabilities", R"({"err_flow":true})");
}

ForeignTrace::~ForeignTrace() {
  if (format_ < 3) Sql("ALTER TABLE frames DROP COLUMN kind; DROP TABLE task_fingerprints");
  if (format_ < 2) Sql("ALTER TABLE events DROP COLUMN task_id; DROP TABLE tasks");
  Sql("COMMIT");
  EXPECT_EQ(database_.status(), absl::OkStatus());
}

ForeignTrace& ForeignTrace::Meta(const std::string& key, const std::string& json) {
  database_.Prepare("REPLACE INTO meta VALUES (?, ?)").With(Text(key), Text(json)).Step();
  return *this;
}

ForeignTrace& ForeignTrace::Sql(const std::string& sql) {
  database_.Execute(sql);
  return *this;
}

ForeignTrace& ForeignTrace::Task(const std::string& name) {
  task_ = task_.value_or(0) + 1;
  database_.Prepare("INSERT INTO tasks VALUES (?, ?, 1)").With(task_, Text(name)).Step();
  return *this;
}

int64_t ForeignTrace::CodeId(const std::string& qualname) {
  const auto [code, is_new] = code_ids_.emplace(qualname, code_ids_.size() + 1);
  if (is_new) {
    database_.Prepare("INSERT INTO code_objects VALUES (?, '/p/pkg/unit.src', ?, 1)")
        .With(code->second, Text(qualname))
        .Step();
  }
  return code->second;
}

void ForeignTrace::AddEvent(const std::string& kind, std::optional<int64_t> frame_id,
                            int64_t code_id, std::optional<int64_t> line,
                            const std::string& payload) {
  database_.Prepare("INSERT INTO events VALUES (?1, ?1, 1, ?2, ?3, ?4, ?5, ?6, ?7)")
      .With(++events_, Text(kind), frame_id, code_id, line, Text(payload), task_)
      .Step();
}

ForeignTrace& ForeignTrace::UnframedCall(const std::string& qualname, const std::string& payload) {
  AddEvent("CALL", std::nullopt, CodeId(qualname), 1, payload);
  return *this;
}

ForeignTrace& ForeignTrace::Call(const std::string& qualname, const std::string& payload,
                                 const std::string& kind) {
  UnframedCall(qualname, payload);
  database_.Prepare("INSERT INTO frames VALUES (?, ?, ?, ?, NULL, ?, 1, NULL, NULL, ?)")
      .With(++frames_, stack_.empty() ? std::nullopt : std::optional(stack_.back().id),
            CodeId(qualname), events_, std::ssize(stack_), Text(kind))
      .Step();
  stack_.push_back({frames_, CodeId(qualname)});
  return *this;
}

ForeignTrace& ForeignTrace::Note(const std::string& kind, int64_t line,
                                 const std::string& payload) {
  AddEvent(kind, stack_.back().id, stack_.back().code_id, line, payload);
  return *this;
}

ForeignTrace& ForeignTrace::Return(const std::string& payload) {
  AddEvent("RETURN", stack_.back().id, stack_.back().code_id, std::nullopt, payload);
  return Sql(absl::StrCat("UPDATE frames SET closed_by = 'return', return_event_id = ", events_,
                          " WHERE id = ", stack_.back().id))
      .LeaveOpen();
}

ForeignTrace& ForeignTrace::Unwind(const std::string& exception) {
  database_.Prepare("UPDATE frames SET closed_by = 'unwind', unwind_exc = ? WHERE id = ?")
      .With(Text(exception), stack_.back().id)
      .Step();
  return LeaveOpen();
}

ForeignTrace& ForeignTrace::LeaveOpen() {
  stack_.pop_back();
  return *this;
}

ForeignTrace& ForeignTrace::Raise(int64_t line, const std::string& exception,
                                  const std::string& more) {
  return Note("RAISE", line, About(exception, more));
}

ForeignTrace& ForeignTrace::Handle(int64_t line, const std::string& exception,
                                   const std::string& more) {
  return Note("HANDLED", line, About(exception, more));
}

}  // namespace sensorium::test
