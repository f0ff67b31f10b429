#include "tools/cmake-sensorium/convert/spool_contents.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "rt/abi/retention.h"

namespace sensorium::convert {
namespace {

using abi::RecordKind;
using abi::RowKind;

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Reads one thread's kept stream, and what the thread left in place.
class ThreadLoader {
 public:
  ThreadLoader(SpoolFile& file, const Process& process, const ThreadOutline& outline,
               SpoolContents& contents, std::map<uint32_t, uint32_t>& failures_seen)
      : file_(file),
        process_(process),
        outline_(outline),
        contents_(contents),
        failures_seen_(failures_seen) {}

  ThreadContents Load(std::vector<std::string>& functions) {
    thread_.counts.resize(outline_.segments.size());
    for (RecordReader records(file_, outline_.state.kept); records.Next();) {
      if (records.kind() == RecordKind::kFunction) functions.emplace_back(records.body());
      AddRecord(records.kind(), records.body());
    }
    if (outline_.state.ended == 0) AddWhatWasLeft();
    // Of two rows for one event, the timed one has the values.
    std::ranges::sort(thread_.rows, [](const StoredRow& left, const StoredRow& right) {
      const std::strong_ordering order = CompareRows(left.row, right.row);
      return order != 0 ? order < 0 : left.row.ticks > right.row.ticks;
    });
    for (StoredRow& stored : thread_.rows) {
      const bool is_of_call = stored.row.kind == RowKind::kCall || stored.row.kind == RowKind::kEnd;
      if (is_of_call && (rescued_.contains(stored.row.ordinal) ||
                         open_at_failure_.contains(stored.row.ordinal))) {
        stored.claim = StoredRow::Claim::kEvidence;
      }
    }
    const auto repeats = std::ranges::unique(thread_.rows, [](const auto& left, const auto& right) {
      return CompareRows(left.row, right.row) == 0;
    });
    thread_.rows.erase(repeats.begin(), repeats.end());
    return std::move(thread_);
  }

 private:
  void AddRecord(RecordKind kind, std::string_view body) {
    ByteReader reader(body);
    if (kind == RecordKind::kModule) {
      contents_.plans.AddModule(body);
    } else if (kind == RecordKind::kException) {
      contents_.AddException(body);
    } else if (kind == RecordKind::kCase) {
      const auto record = reader.Take<abi::CaseRecord>();
      contents_.cases[record.index] = {std::string(reader.TakeText()),
                                       std::string(reader.TakeText()), record.line};
    } else if (kind == RecordKind::kCounts) {
      AddCounts(reader);
    } else if (kind == RecordKind::kHandlerEnd) {
      const auto record = reader.Take<abi::HandlerEndRecord>();
      thread_.handler_ends[record.sequence] = record;
    } else if (kind == RecordKind::kCheckpoint) {
      thread_.checkpoints.push_back(reader.Take<abi::CheckpointRecord>());
    } else if (kind == RecordKind::kInitialiser) {
      const auto record = reader.Take<abi::InitialiserRecord>();
      thread_.initialisers.emplace_back(record, reader.TakeText());
    } else if (kind == RecordKind::kRow) {
      AddRow(reader);
    } else if (kind == RecordKind::kSnapshot) {
      const auto record = reader.Take<abi::SnapshotRecord>();
      if (record.failure == wanted_failure_) {
        open_at_failure_.insert(record.number);
        thread_.snapshots.emplace(record.failure, Snapshot{record, std::string(reader.rest())});
      }
    } else if (kind == RecordKind::kEvidence && reader.Take<uint64_t>() == wanted_failure_) {
      while (!reader.rest().empty()) AddFinished(reader.Take<abi::FinishedCall>());
    }
  }

  void AddCounts(ByteReader reader) {
    const auto index = reader.Take<uint64_t>();
    // Until its segment is closed, the tallies themselves are the truth.
    if (index >= thread_.counts.size() ||
        outline_.segments[index].state == abi::SegmentState::kOpen) {
      return;
    }
    while (!reader.rest().empty()) thread_.counts[index].push_back(reader.Take<abi::CountEntry>());
  }

  void AddRow(ByteReader reader) {
    const auto row = reader.Take<abi::Row>();
    if (!reader.ok()) return;
    const abi::FailureKind kind = ByteReader(reader).Take<abi::FailureRecord>().kind;
    if (row.kind == RowKind::kFailure && kind == abi::FailureKind::kLeftEarly && !process_.failed)
      return;
    thread_.rows.push_back({row, std::string(reader.rest())});
    if (row.kind != RowKind::kFailure) return;
    const bool is_assertion =
        kind == abi::FailureKind::kAssertion || kind == abi::FailureKind::kLeftEarly;
    const auto after =
        std::ranges::upper_bound(outline_.segments, row.ordinal, {}, &abi::Segment::sequence);
    const uint32_t case_index = after == outline_.segments.begin() ? 0 : after[-1].case_index;
    const bool has_evidence =
        !is_assertion ||
        ++failures_seen_[case_index] <= process_.cut.at(case_index).failures_with_evidence;
    wanted_failure_ = has_evidence ? row.ordinal : 0;
    if (!has_evidence) ++contents_.failures_without_evidence;
  }

  void AddCall(const abi::Call& call) {
    thread_.rows.push_back({{call.number, call.number, 0, call.depth, call.call_line, call.function,
                             RowKind::kCall, call.flags},
                            BytesOf(call.words)});
  }

  void AddFinished(const abi::FinishedCall& finished) {
    const abi::Call& call = finished.call;
    if (finished.calls_at_end == 0 || !rescued_.insert(call.number).second) return;
    AddCall(call);
    thread_.rows.push_back({{finished.calls_at_end, call.number, 0, call.depth, 0, call.function,
                             RowKind::kEnd, static_cast<uint8_t>(call.ending)},
                            BytesOf(finished.result)});
  }

  void AddWhatWasLeft() {
    const bool is_evidence =
        outline_.remains || (EndsInFailure(process_, outline_) && !file_.is_cut_off());
    ThreadRemains left =
        outline_.remains
            ? *outline_.remains
            : ThreadRemains::Read(file_, outline_.state, outline_.HasOpenSegment(), is_evidence);
    if (outline_.HasOpenSegment()) thread_.counts.back() = std::move(left.counts);
    for (const abi::FinishedCall& finished : left.finished) AddFinished(finished);
    for (size_t count = 0; const abi::Frame& frame : left.open_frames) {
      if (is_evidence && ++count <= abi::kEvidenceCalls) open_at_failure_.insert(frame.call.number);
      AddCall(frame.call);
    }
    thread_.open_frames = std::move(left.open_frames);
  }

  SpoolFile& file_;
  const Process& process_;
  const ThreadOutline& outline_;
  SpoolContents& contents_;
  std::map<uint32_t, uint32_t>& failures_seen_;
  ThreadContents thread_;
  uint64_t wanted_failure_ = 0;  // Evidence follows its failure's row.
  absl::flat_hash_set<uint64_t> rescued_;
  absl::flat_hash_set<uint64_t> open_at_failure_;
};

}  // namespace

std::strong_ordering CompareRows(const abi::Row& left, const abi::Row& right) {
  const auto key = [](const abi::Row& row) {
    return std::tuple(row.calls, row.kind != RowKind::kCall, -int64_t{row.depth},
                      row.kind == RowKind::kEnd, row.ordinal);
  };
  return key(left) <=> key(right);
}

bool EndsInFailure(const Process& process, const ThreadOutline& thread) {
  const abi::Header& header = process.outline.header;
  if (thread.state.ended != 0 || process.IsSeenRunning()) return false;
  if (header.end == abi::ProcessEnd::kNotSeen && process.ending.IsBad()) return true;
  const bool went_wrong =
      process.failed || process.ending.IsBad() || header.end == abi::ProcessEnd::kSanitizer;
  return went_wrong && thread.state.id == std::max(header.end_thread, 1U);
}

void SpoolContents::Load(SpoolFile& file, const Process& process) {
  std::vector<std::string> functions;
  std::map<uint32_t, uint32_t> failures_seen;
  failures_without_evidence = 0;
  threads.resize(process.outline.threads.size());
  for (size_t index = 0; const ThreadOutline& thread : process.outline.threads) {
    threads[index++] = ThreadLoader(file, process, thread, *this, failures_seen).Load(functions);
  }
  for (const std::string& function : functions) {
    // A running thread describes a function a moment before it says whether that is focused.
    const uint32_t id = ByteReader(function).Take<abi::FunctionRecord>().id;
    plans.AddFunction(function, process.sighting || process.outline.statements.contains(id));
  }
}

void SpoolContents::AddException(std::string_view record) {
  ByteReader reader(record);
  const auto head = reader.Take<abi::ExceptionRecord>();
  ThrownException thrown{std::string(reader.TakeText()), std::nullopt, head.message_clipped != 0};
  if (head.has_message != 0) thrown.message = reader.TakeText();
  exceptions.try_emplace(head.serial, std::move(thrown));
}

}  // namespace sensorium::convert
