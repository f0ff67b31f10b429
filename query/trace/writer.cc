#include "query/trace/writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "query/trace/batch_queue.h"
#include "query/trace/payload_compactor.h"
#include "query/trace/sqlite.h"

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

enum Table : uint8_t {
  kCodeObjects,
  kFrames,
  kEvents,
  kOutput,
  kTasks,
  kFingerprints,
  kTaskFingerprints,
  kStrings,
  kThreads,
  kCases,
  kSegments,
  kErrors,
  kRoots,
  kGaps,
  kCounts,
  kFrameEnds,
  kFailures,
  kFailureFrames,
  kObjects,
  kHeap,
  kStatements,
  kCheckpoints,
  kInitialisers,
};

// In the order of Table.
constexpr std::string_view kTableNames[] = {"code_objects",
                                            "frames",
                                            "events",
                                            "output",
                                            "tasks",
                                            "fingerprints",
                                            "task_fingerprints",
                                            "strings",
                                            "cpp_threads",
                                            "cpp_cases",
                                            "cpp_segments",
                                            "cpp_errors",
                                            "cpp_roots",
                                            "cpp_gaps",
                                            "cpp_counts",
                                            "cpp_frame_ends",
                                            "cpp_failures",
                                            "cpp_failure_frames",
                                            "cpp_objects",
                                            "cpp_heap",
                                            "cpp_statements",
                                            "cpp_checkpoints",
                                            "cpp_initialisers"};

OptionalText ClosedByName(ClosedBy closed_by) {
  if (closed_by == ClosedBy::kOpen) return std::nullopt;
  return closed_by == ClosedBy::kReturn ? "return" : "unwind";
}

// A new hidden file of mode 0600 beside its destination, deleted unless it is put in place.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::filesystem::path destination) : destination_(std::move(destination)) {
    constexpr char kSuffix[] = ".tmp";
    std::string name =
        destination_.parent_path() /
        absl::StrCat(".", destination_.filename().string(), ".", getpid(), ".XXXXXX", kSuffix);
    const int descriptor = mkostemps(name.data(), sizeof(kSuffix) - 1, O_CLOEXEC);
    if (descriptor < 0) {
      status_ = absl::ErrnoToStatus(errno, "creating a file there");
      return;
    }
    close(descriptor);
    path_ = name;
  }
  ~TemporaryFile() {
    if (!path_.empty()) unlink(path_.c_str());
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  void PutInPlace() {
    if (rename(path_.c_str(), destination_.c_str()) == 0) {
      path_.clear();
    } else {
      status_ = absl::ErrnoToStatus(errno, "renaming it into place");
    }
  }

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& destination() const { return destination_; }
  const absl::Status& status() const { return status_; }

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  absl::Status status_;
};

}  // namespace

class Writer::Impl {
 public:
  Impl(std::filesystem::path destination, uint64_t page_bytes)
      : file_(std::move(destination)),
        database_(file_.path(), Database::Mode::kWrite),
        page_bytes_(page_bytes),
        index_bytes_(kIndexRootPages * page_bytes) {
    database_.Execute(absl::StrCat("PRAGMA page_size = ", page_bytes,
                                   "; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                   "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
                                   "PRAGMA threads = 2; PRAGMA cache_size = -",
                                   kCacheKibibytes, "; BEGIN;", kCreateTablesSql));
    set_meta_ = database_.Prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)");
    tables_.reserve(std::size(kTableNames));
    for (const std::string_view name : kTableNames) tables_.emplace_back(database_, name);
    queue_.emplace(database_, page_bytes == kLargePageBytes);
  }

  template <typename... Values>
  void Add(Table table, const Values&... values) {
    RowBatch& batch = batches_[table];
    held_bytes_ -= batch.bytes();
    batch.Add(values...);
    if (batch.IsFull()) queue_->Submit(tables_[table], batch);
    held_bytes_ += batch.bytes();
  }

  void SetMeta(std::string_view key, std::string_view value) {
    queue_->Drain();
    if (!database_.status().ok()) return;
    set_meta_.With(key, value).Step();
    index_bytes_ += WithPageSlack(2 * key.size() + value.size());
  }

  // What to store for a payload. Valid until the next call.
  OptionalText Compact(std::string_view payload) {
    if (payload.empty()) return std::nullopt;
    const PayloadCompactor::Reference reference = compactor_.Intern(payload);
    if (reference.id == 0) return payload;
    if (reference.is_new) Add(kStrings, reference.id, payload);
    reference_text_ = absl::StrCat("#", reference.id);
    return reference_text_;
  }

  void ReserveForIndexes(uint64_t bytes) { index_bytes_ += bytes; }

  uint64_t EstimatedBytes() const {
    const uint64_t unwritten = held_bytes_ + queue_->waiting_bytes();
    return queue_->pages() * page_bytes_ + WithPageSlack(unwritten) + index_bytes_;
  }

  bool has_failed() const { return !file_.status().ok() || queue_->has_failed(); }

  absl::Status status() {
    queue_->Drain();
    const absl::Status& cause = file_.status().ok() ? database_.status() : file_.status();
    if (cause.ok()) return cause;
    return {cause.code(), absl::StrCat("cannot write the trace ", file_.destination().string(),
                                       ": ", cause.message())};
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
  Statement set_meta_;
  std::vector<Inserter> tables_;
  PayloadCompactor compactor_;
  std::string reference_text_;
  uint64_t page_bytes_;
  uint64_t index_bytes_;
  uint64_t held_bytes_ = 0;
  std::array<RowBatch, std::size(kTableNames)> batches_;
  std::optional<BatchQueue> queue_;  // Last, so that its thread ends first.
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
  SetMeta("trace_format", kTraceFormat);
}

Writer::~Writer() = default;

void Writer::SetMeta(std::string_view key, const nlohmann::json& value) {
  impl_->SetMeta(key, value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void Writer::AddCodeObject(const CodeObjectRow& row) {
  impl_->Add(kCodeObjects, row.id, row.file, row.qualname, row.firstlineno);
}

void Writer::AddFrame(const FrameRow& row) {
  impl_->Add(kFrames, row.id, row.parent_id, row.code_id, row.call_event_id, row.return_event_id,
             row.depth, row.thread_id, ClosedByName(row.closed_by), row.unwind_exc, row.kind);
  impl_->ReserveForIndexes(kFrameIndexBytes);
}

void Writer::AddEvent(const EventRow& row) {
  impl_->Add(kEvents, row.id, row.ts_ns, row.thread_id, EventKindName(row.kind), row.frame_id,
             row.code_id, row.line, impl_->Compact(row.payload), row.task_id);
}

void Writer::AddOutput(const OutputRow& row) {
  impl_->Add(kOutput, row.id, row.after_event_id, row.stream, row.data);
}

void Writer::AddTask(const TaskRow& row) { impl_->Add(kTasks, row.id, row.name, row.thread_id); }

void Writer::AddFingerprint(const FingerprintRow& row) {
  impl_->Add(kFingerprints, row.thread_id, row.hash, row.n_events);
}

void Writer::AddTaskFingerprint(const TaskFingerprintRow& row) {
  impl_->Add(kTaskFingerprints, row.task_id, row.name, row.hash, row.n_events);
}

void Writer::AddThread(const ThreadRow& row) {
  impl_->Add(kThreads, row.id, row.name, row.starter_thread_id, row.starter_frame_id, row.calls);
}

void Writer::AddCase(const CaseRow& row) {
  impl_->Add(kCases, row.task_id, row.verdict, row.file, row.line);
}

void Writer::AddSegment(const SegmentRow& row) {
  impl_->Add(kSegments, row.id, row.thread_id, row.task_id, row.first_event_id, row.last_event_id,
             row.calls, row.stored_calls);
}

void Writer::AddError(const ErrorRow& row) {
  impl_->Add(kErrors, row.event_id, row.frame_id, int64_t{row.discarded ? 1 : 0});
}

void Writer::AddRoot(const RootRow& row) {
  impl_->Add(kRoots, row.frame_id, row.segment_id);
  impl_->ReserveForIndexes(kSingleIndexBytes);
}

void Writer::AddGap(const GapRow& row) {
  impl_->Add(kGaps, row.id, row.segment_id, row.frame_id, row.after_event_id, row.calls);
  impl_->ReserveForIndexes(kGapIndexBytes);
}

void Writer::AddCount(const CountRow& row) {
  impl_->Add(kCounts, row.task_id, row.code_id, row.calls, row.stored_calls);
}

void Writer::AddFrameEnd(const FrameEndRow& row) {
  impl_->Add(kFrameEnds, row.frame_id, row.line, row.last_event_id);
}

void Writer::AddFailure(const FailureRow& row) {
  impl_->Add(kFailures, row.id, row.kind, row.task_id, row.thread_id, row.frame_id,
             row.after_event_id, row.file, row.line, row.text);
}

void Writer::AddFailureFrame(const FailureFrameRow& row) {
  impl_->Add(kFailureFrames, row.failure_id, row.frame_id, row.line, row.payload);
  impl_->ReserveForIndexes(kSingleIndexBytes);
}

void Writer::AddObject(const ObjectRow& row) {
  impl_->Add(kObjects, row.oid, row.type, row.address, row.size, row.constructed_event_id,
             row.destroyed_event_id);
}

void Writer::AddHeapChange(const HeapRow& row) {
  impl_->Add(kHeap, row.id, row.kind, row.address, row.size, row.allocation_id, row.after_event_id,
             row.segment_id, row.frame_id, row.line);
}

void Writer::AddStatement(const StatementRow& row) {
  impl_->Add(kStatements, row.id, row.code_id, row.line, row.kind, row.detail);
}

void Writer::AddCheckpoint(const CheckpointRow& row) {
  impl_->Add(kCheckpoints, row.segment_id, row.step, row.hash, row.after_event_id);
}

void Writer::AddInitialiser(const InitialiserRow& row) {
  impl_->Add(kInitialisers, row.site, row.segment_id, row.hash, row.n_events);
}

uint64_t Writer::EstimatedBytes() { return impl_->EstimatedBytes(); }

bool Writer::has_failed() const { return impl_->has_failed(); }

absl::Status Writer::status() const { return impl_->status(); }

absl::Status Writer::Finish() { return impl_->Finish(); }

}  // namespace sensorium::trace
