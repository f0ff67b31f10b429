#include "query/trace/writer.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/base/files.h"
#include "query/trace/batch_queue.h"
#include "query/trace/payload_compactor.h"
#include "query/trace/sqlite.h"
#include "query/trace/tables.h"

namespace sensorium::trace {
namespace {

// Each of some 25 tables and indexes takes a page even when empty, which is most of a tiny trace.
constexpr uint64_t kSmallTraceEvents = 2000;
constexpr uint64_t kSmallPageBytes = 1024;
constexpr uint64_t kUsualPageBytes = 4096;
// A large trace has fewer pages to split and write, and a thread to do it.
constexpr uint64_t kLargeTraceEvents = 50'000;
constexpr uint64_t kLargePageBytes = 16384;
constexpr int kCacheKibibytes = 32 * 1024;

// What a row adds to the indexes that are built last, and the pages those start with.
constexpr uint64_t kFrameIndexBytes = 30;
constexpr uint64_t kSingleIndexBytes = 15;
constexpr uint64_t kGapIndexBytes = 40;
constexpr uint64_t kIndexRootPages = 12;

constexpr char kCreateIndexesSql[] = R"sql(
CREATE INDEX idx_frames_parent ON frames (parent_id);
CREATE INDEX idx_frames_code ON frames (code_id);
CREATE INDEX idx_roots_segment ON cpp_roots (segment_id);
CREATE INDEX idx_gaps_frame ON cpp_gaps (frame_id, after_event_id);
CREATE INDEX idx_gaps_segment ON cpp_gaps (segment_id, ifnull(frame_id, 0));
CREATE INDEX idx_failure_frames ON cpp_failure_frames (frame_id);
)sql";

OptionalText ClosedByName(ClosedBy closed_by) {
  if (closed_by == ClosedBy::kOpen) return std::nullopt;
  return closed_by == ClosedBy::kReturn ? "return" : "unwind";
}

}  // namespace

class Writer::Impl {
 public:
  Impl(std::filesystem::path destination, uint64_t page_bytes)
      : file_(std::move(destination)),
        database_(file_.path(), Database::Mode::kWrite),
        page_bytes_(page_bytes),
        index_bytes_(kIndexRootPages * page_bytes) {
    file_.Close();  // Closing it later would drop SQLite's lock.
    database_.Execute(absl::StrCat("PRAGMA page_size = ", page_bytes,
                                   "; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                   "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
                                   "PRAGMA threads = 2; PRAGMA cache_size = -",
                                   kCacheKibibytes,
                                   "; BEGIN; PRAGMA user_version = ", kUserVersion));
    tables_.reserve(std::size(kTables));
    for (const Table& table : kTables) {
      database_.Execute(absl::StrCat("CREATE TABLE ", table.name, " (", table.columns, ")"));
      tables_.emplace_back(database_, table.name);
    }
    // It leaves out calls and returns, which are nearly all rows. Keeping it up as rows arrive is
    // cheaper than the scan that would build it afterwards.
    database_.Execute(absl::StrCat("CREATE INDEX idx_events_inner ON events (frame_id) WHERE ",
                                   kInnerEventCondition));
    queue_ = std::make_unique<BatchQueue>(database_, page_bytes == kLargePageBytes);
  }

  template <typename Row>
  void Add(const Row& row) {
    std::apply([&](const auto&... cells) { AddCells(kTableIndex<Row>, cells...); }, CellsOf(row));
  }

  template <typename... Values>
  void AddCells(size_t table, const Values&... values) {
    RowBatch& batch = batches_[table];
    held_bytes_ -= batch.bytes();
    batch.Add(values...);
    if (batch.IsFull()) queue_->Submit(tables_[table], batch);
    held_bytes_ += batch.bytes();
  }

  void SetMeta(const MetaRows& rows) {
    queue_->Drain();
    if (!database_.status().ok()) return;
    PutMeta(database_, rows);
    for (const auto& [key, json] : rows)
      index_bytes_ += WithPageSlack(2 * key.size() + json.size());
  }

  // What to store for a payload. Valid until the next call.
  OptionalText Compact(std::string_view payload) {
    if (payload.empty()) return std::nullopt;
    const PayloadCompactor::Reference reference = compactor_.Intern(payload);
    if (reference.id == 0) return payload;
    if (reference.is_new) Add(StringRow{reference.id, payload});
    reference_text_ = absl::StrCat("#", reference.id);
    return reference_text_;
  }

  void ReserveForIndexes(uint64_t bytes) { index_bytes_ += bytes; }

  uint64_t EstimatedBytes() const {
    const uint64_t unwritten = held_bytes_ + queue_->waiting_bytes();
    return queue_->pages() * page_bytes_ + WithPageSlack(unwritten) + index_bytes_;
  }

  bool has_failed() const { return file_.error() != 0 || queue_->has_failed(); }

  absl::Status status() {
    queue_->Drain();
    const std::string action = "cannot write the trace " + file_.destination().string();
    if (file_.error() != 0) return absl::ErrnoToStatus(file_.error(), action);
    const absl::Status& cause = database_.status();
    return cause.ok() ? cause
                      : absl::Status(cause.code(), absl::StrCat(action, ": ", cause.message()));
  }

  absl::Status Finish() {
    for (size_t table = 0; table < tables_.size(); ++table)
      queue_->Submit(tables_[table], batches_[table]);
    queue_->Drain();
    database_.Execute(absl::StrCat(kCreateIndexesSql, "COMMIT"));
    // Leaving exclusive mode takes effect at the next read; until then readers would be locked out.
    database_.Execute("PRAGMA locking_mode = NORMAL; SELECT 1 FROM meta LIMIT 1");
    if (status().ok()) file_.PutInPlace();
    return status();
  }

 private:
  // At worst a row fills just over half of a page that no other row fits into.
  static uint64_t WithPageSlack(uint64_t bytes) { return 2 * bytes; }

  TemporaryFile file_;
  Database database_;
  std::vector<Inserter> tables_;
  PayloadCompactor compactor_;
  std::string reference_text_;
  uint64_t page_bytes_;
  uint64_t index_bytes_;
  uint64_t held_bytes_ = 0;
  std::array<RowBatch, std::size(kTables)> batches_;
  std::unique_ptr<BatchQueue> queue_;  // Last, so that its thread ends first.
};

Writer::Writer(std::filesystem::path destination, std::optional<uint64_t> expected_events) {
  Restart(std::move(destination), expected_events);
}

void Writer::Restart(std::filesystem::path destination, std::optional<uint64_t> expected_events) {
  const bool is_small = expected_events && *expected_events < kSmallTraceEvents;
  const bool is_large = expected_events > kLargeTraceEvents;
  impl_ = std::make_unique<Impl>(std::move(destination), is_small   ? kSmallPageBytes
                                                         : is_large ? kLargePageBytes
                                                                    : kUsualPageBytes);
  SetMeta({{"trace_format", absl::StrCat(kTraceFormat)}});
}

Writer::~Writer() = default;

void Writer::SetMeta(const MetaRows& rows) { impl_->SetMeta(rows); }

void Writer::AddCodeObject(const CodeObjectRow& row) { impl_->Add(row); }

void Writer::AddFrame(const FrameRow& row) {
  impl_->AddCells(kTableIndex<FrameRow>, row.id, row.parent_id, row.code_id, row.call_event_id,
                  row.return_event_id, row.depth, row.thread_id, ClosedByName(row.closed_by),
                  row.unwind_exc, row.kind);
  impl_->ReserveForIndexes(kFrameIndexBytes);
}

void Writer::AddEvent(const EventRow& row) {
  impl_->AddCells(kTableIndex<EventRow>, row.id, row.ts_ns, row.thread_id, EnumName(row.kind),
                  row.frame_id, row.code_id, row.line, impl_->Compact(row.payload), row.task_id);
}

void Writer::AddOutput(const OutputRow& row) { impl_->Add(row); }
void Writer::AddTask(const TaskRow& row) { impl_->Add(row); }
void Writer::AddFingerprint(const FingerprintRow& row) { impl_->Add(row); }
void Writer::AddTaskFingerprint(const TaskFingerprintRow& row) { impl_->Add(row); }
void Writer::AddThread(const ThreadRow& row) { impl_->Add(row); }
void Writer::AddCase(const CaseRow& row) { impl_->Add(row); }
void Writer::AddSegment(const SegmentRow& row) { impl_->Add(row); }
void Writer::AddError(const ErrorRow& row) { impl_->Add(row); }

void Writer::AddRoot(const RootRow& row) {
  impl_->Add(row);
  impl_->ReserveForIndexes(kSingleIndexBytes);
}

void Writer::AddGap(const GapRow& row) {
  impl_->Add(row);
  impl_->ReserveForIndexes(kGapIndexBytes);
}

void Writer::AddCount(const CountRow& row) { impl_->Add(row); }
void Writer::AddCaller(const CallerRow& row) { impl_->Add(row); }
void Writer::AddFrameEnd(const FrameEndRow& row) { impl_->Add(row); }
void Writer::AddFailure(const FailureRow& row) { impl_->Add(row); }

void Writer::AddFailureFrame(const FailureFrameRow& row) {
  impl_->Add(row);
  impl_->ReserveForIndexes(kSingleIndexBytes);
}

void Writer::AddObject(const ObjectRow& row) { impl_->Add(row); }
void Writer::AddHeapChange(const HeapRow& row) { impl_->Add(row); }
void Writer::AddOrigins(const OriginsRow& row) { impl_->Add(row); }
void Writer::AddStatement(const StatementRow& row) { impl_->Add(row); }
void Writer::AddCheckpoint(const CheckpointRow& row) { impl_->Add(row); }
void Writer::AddInitialiser(const InitialiserRow& row) { impl_->Add(row); }
void Writer::AddFunction(const FunctionRow& row) { impl_->Add(row); }
void Writer::AddPoint(const PointRow& row) { impl_->Add(row); }
void Writer::AddWays(const WaysRow& row) { impl_->Add(row); }

uint64_t Writer::EstimatedBytes() { return impl_->EstimatedBytes(); }

bool Writer::has_failed() const { return impl_->has_failed(); }

absl::Status Writer::status() const { return impl_->status(); }

absl::Status Writer::Finish() { return impl_->Finish(); }

}  // namespace sensorium::trace
