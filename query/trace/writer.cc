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
#include "query/trace/trace_database.h"

namespace sensorium::trace {
namespace {

// What a row adds to the indexes that are built last, and the pages those start with.
constexpr uint64_t kFrameIndexBytes = 30;
constexpr uint64_t kSingleIndexBytes = 15;
constexpr uint64_t kGapIndexBytes = 40;
constexpr uint64_t kIndexRootPages = 12;

OptionalText ClosedByName(ClosedBy closed_by) {
  if (closed_by == ClosedBy::kOpen) return std::nullopt;
  return closed_by == ClosedBy::kReturn ? "return" : "unwind";
}

}  // namespace

class Writer::Impl {
 public:
  Impl(std::filesystem::path destination, std::optional<uint64_t> expected_events)
      : file_(std::move(destination)),
        tables_(file_, expected_events),
        index_bytes_(kIndexRootPages * tables_.page_bytes()),
        queue_(std::make_unique<BatchQueue>(database_, !tables_.IsInMemory())) {}

  template <typename Row>
  void Add(const Row& row) {
    std::apply([&](const auto&... cells) { AddCells(kTableIndex<Row>, cells...); }, CellsOf(row));
  }

  template <typename... Values>
  void AddCells(size_t table, const Values&... values) {
    RowBatch& batch = batches_[table];
    held_bytes_ -= batch.bytes();
    batch.Add(values...);
    if (batch.IsFull()) queue_->Submit(tables_.table(table), batch);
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
    return queue_->pages() * tables_.page_bytes() + WithPageSlack(unwritten) + index_bytes_;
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
    for (size_t table = 0; table < batches_.size(); ++table) {
      if (batches_[table].bytes() > 0) queue_->Submit(tables_.table(table), batches_[table]);
    }
    queue_->Drain();
    tables_.Finish();
    if (status().ok()) file_.PutInPlace();
    return status();
  }

 private:
  // At worst a row fills just over half of a page that no other row fits into.
  static uint64_t WithPageSlack(uint64_t bytes) { return 2 * bytes; }

  TemporaryFile file_;
  TraceDatabase tables_;
  Database& database_ = tables_.database();
  PayloadCompactor compactor_;
  std::string reference_text_;
  uint64_t index_bytes_;
  uint64_t held_bytes_ = 0;
  std::array<RowBatch, std::size(kTables)> batches_;
  std::unique_ptr<BatchQueue> queue_;  // Last, so that its thread ends first.
};

Writer::Writer(std::filesystem::path destination, std::optional<uint64_t> expected_events) {
  Restart(std::move(destination), expected_events);
}

void Writer::Restart(std::filesystem::path destination, std::optional<uint64_t> expected_events) {
  impl_ = std::make_unique<Impl>(std::move(destination), expected_events);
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
