// A thread's rows outside its cases' streams come from its kept stream, its excerpts, and what it
// left in place: the open frames, the ring and each function's last call. Calls that were only
// counted become untimed rows here. One event may come from several of those, so the rows are
// sorted by CompareRows and the fullest of each is kept. Each also gets a claim by its nearness to
// a failure, which decides what goes first when room is short (admission.h).
#include "tools/cmake-sensorium/convert/rows/spool_contents.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "rt/abi/retention.h"
#include "tools/cmake-sensorium/convert/rows/complaints.h"

namespace sensorium::convert {
namespace {

using abi::RecordKind;
using abi::RowKind;
using Claim = StoredRow::Claim;

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Claim NearestClaim(bool is_own) { return is_own ? Claim::kNearest : Claim::kOthersNearest; }

// Whether it has a failure for which the cut leaves evidence.
bool HasEvidence(const Process& process) {
  const auto any_unit = [&](uint32_t CutUnit::* count) {
    return std::ranges::any_of(process.cut,
                               [&](const auto& unit) { return unit.second.*count > 0; });
  };
  const ProcessEnding& ending = process.ending;
  if (any_unit(&CutUnit::failures_with_evidence)) return true;
  if (process.IsSeenRunning()) return false;
  return !ending.complete || ending.signal ||
         process.outline.header.end == abi::ProcessEnd::kSanitizer ||
         ((process.failed || ending.IsBad()) && !any_unit(&CutUnit::failures));
}

// Reads one thread's kept stream, its excerpts, and what the thread left in place.
class ThreadLoader {
 public:
  ThreadLoader(SpoolFile& file, const Process& process, const ThreadOutline& outline,
               SpoolContents& contents, std::map<uint32_t, uint32_t>& failures_seen,
               bool wants_every_thread)
      : file_(file),
        process_(process),
        outline_(outline),
        contents_(contents),
        failures_seen_(failures_seen),
        wants_every_thread_(wants_every_thread) {}

  ThreadContents Load(std::vector<std::string>& functions) {
    thread_.counts.resize(outline_.segments.size());
    for (RecordReader records(file_, outline_.state.kept); records.Next();) {
      if (records.kind() == RecordKind::kFunction) functions.emplace_back(records.body());
      AddRecord(records.kind(), records.body());
    }
    if (!process_.IsOnlyLookedAt()) thread_.ways = RecordReader(file_, outline_.state.ways).Words();
    RescueCalls(/*is_own=*/true);
    if (outline_.HasInPlaceState()) AddInPlaceState();
    if (wants_every_thread_) AddExcerpts();
    // Of two rows for one event, the timed one has the values, and the runtime's own end the line.
    std::ranges::sort(thread_.rows, [](const StoredRow& left, const StoredRow& right) {
      const std::strong_ordering order = CompareRows(left.row, right.row);
      return order != 0 ? order < 0
                        : std::tuple(right.row.ticks, right.row.line, left.claim) <
                              std::tuple(left.row.ticks, left.row.line, right.claim);
    });
    for (StoredRow& stored : thread_.rows) {
      if (stored.row.kind != RowKind::kCall && stored.row.kind != RowKind::kEnd) continue;
      if (const auto found = claims_.find(stored.row.ordinal); found != claims_.end())
        stored.claim = found->second;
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
    switch (kind) {
      case RecordKind::kProcess:  // Each of these three has another reader.
      case RecordKind::kFunction:
      case RecordKind::kMoreOutput:
        return;
      case RecordKind::kAccessPlan:
        if (contents_.access_plans.Add(body)) return;
        break;
      case RecordKind::kModule:
        return contents_.plans.AddModule(body);
      case RecordKind::kCase:
        return AddCase(reader);
      case RecordKind::kCounts:
        return AddCounts(reader);
      case RecordKind::kException:
        return contents_.AddException(body);
      case RecordKind::kRow:
        return AddRow(reader);
      case RecordKind::kEvidence:  // That of a failure past the limit is counted in AddRow.
        if (reader.Take<uint64_t>() == wanted_failure_) TakeFinished(reader);
        return;
      case RecordKind::kHandlerEnd: {
        const auto record = reader.Take<abi::HandlerEndRecord>();
        thread_.handler_ends[record.sequence] = record;
        return;
      }
      case RecordKind::kSnapshot:
        return AddSnapshot(reader);
      case RecordKind::kPoint: {
        const auto record = reader.Take<abi::PointRecord>();
        contents_.points[record.id] = record;
        return;
      }
      case RecordKind::kCheckpoint:
        return thread_.checkpoints.push_back(reader.Take<abi::CheckpointRecord>());
      case RecordKind::kInitialiser: {
        const auto record = reader.Take<abi::InitialiserRecord>();
        thread_.initialisers.emplace_back(record, reader.TakeText());
        return;
      }
    }
    ++contents_.unreadable_records;
  }

  void AddCase(ByteReader reader) {
    const auto record = reader.Take<abi::CaseRecord>();
    contents_.cases[record.index] = {std::string(reader.TakeText()), std::string(reader.TakeText()),
                                     record.line};
  }

  void AddSnapshot(ByteReader reader) {
    const auto record = reader.Take<abi::SnapshotRecord>();
    if (record.failure != wanted_failure_) return;
    RaiseClaim(record.number, Claim::kNearest);
    thread_.snapshots.emplace(record.failure, Snapshot{record, std::string(reader.rest())});
  }

  void AddCounts(ByteReader reader) {
    const auto index = reader.Take<uint64_t>();
    // Until its segment is closed, the tallies themselves are the truth.
    if (index >= thread_.counts.size() ||
        outline_.segments[index].state == abi::SegmentState::kOpen) {
      return;
    }
    std::vector<abi::CountEntry>& counts = thread_.counts[index];
    counts.reserve(counts.size() + (reader.rest().size() / sizeof(abi::CountEntry)));
    while (!reader.rest().empty()) counts.push_back(reader.Take<abi::CountEntry>());
  }

  // A case that is left after a failed check was left for that reason.
  bool IsFailure(abi::FailureKind kind, uint64_t sequence, uint32_t case_index) const {
    const SpoolOutline& outline = process_.outline;
    if (kind == abi::FailureKind::kSign)
      return FindSign(outline, outline_.state.id, sequence) != nullptr;
    return kind != abi::FailureKind::kLeftEarly ||
           (process_.failed && !HasOwnSign(outline, case_index));
  }

  void AddRow(ByteReader reader) {
    const auto row = reader.Take<abi::Row>();
    if (!reader.ok()) {
      ++contents_.unreadable_records;
      return;
    }
    const abi::FailureKind kind = ByteReader(reader).Take<abi::FailureRecord>().kind;
    const auto after =
        std::ranges::upper_bound(outline_.segments, row.ordinal, {}, &abi::Segment::sequence);
    const uint32_t case_index = after == outline_.segments.begin() ? 0 : after[-1].case_index;
    if (row.kind == RowKind::kFailure && !IsFailure(kind, row.ordinal, case_index)) return;
    thread_.rows.push_back({row, row.kind == RowKind::kOutput ? "" : std::string(reader.rest())});
    if (row.kind != RowKind::kFailure) return;
    RescueCalls(/*is_own=*/true);
    const bool is_assertion =
        kind == abi::FailureKind::kAssertion || kind == abi::FailureKind::kLeftEarly ||
        (kind == abi::FailureKind::kSign &&
         !FindSign(process_.outline, outline_.state.id, row.ordinal)->is_verdict);
    const bool has_evidence =
        !is_assertion ||
        ++failures_seen_[case_index] <= process_.cut.at(case_index).failures_with_evidence;
    wanted_failure_ = has_evidence ? row.ordinal : 0;
    if (!has_evidence) ++contents_.failures_without_evidence;
  }

  void RaiseClaim(uint64_t number, Claim claim) {
    Claim& best = claims_.try_emplace(number, claim).first->second;
    best = std::min(best, claim);
  }

  void AddCall(const abi::Call& call) {
    thread_.rows.push_back({abi::UntimedCallRow(call), BytesOf(call.words)});
  }

  void TakeFinished(ByteReader reader) {
    while (!reader.rest().empty()) finished_.push_back(reader.Take<abi::FinishedCall>());
  }

  // Makes rows of `finished_`, which are the calls before one failure.
  void RescueCalls(bool is_own) {
    constexpr size_t kNearestCalls = 32;
    std::ranges::sort(finished_, std::greater(), &abi::FinishedCall::calls_at_end);
    absl::flat_hash_set<uint32_t> functions;
    for (size_t newer = 0; const abi::FinishedCall& finished : std::exchange(finished_, {})) {
      const abi::Call& call = finished.call;
      if (finished.calls_at_end == 0) break;
      const bool is_near = functions.insert(call.function).second || ++newer <= kNearestCalls;
      RaiseClaim(call.number, is_near  ? NearestClaim(is_own)
                              : is_own ? Claim::kRing
                                       : Claim::kOthersRing);
      if (!rescued_.insert(call.number).second) continue;
      AddCall(call);
      thread_.rows.push_back(
          {abi::UntimedEndRow(call, finished.calls_at_end, 0), BytesOf(finished.result)});
    }
  }

  void AddInPlaceState() {
    const bool is_own =
        outline_.in_place || (EndsInFailure(process_, outline_) && !file_.is_cut_off());
    const bool is_evidence = is_own || (wants_every_thread_ && IsAtRest());
    InPlaceState left =
        outline_.in_place
            ? *outline_.in_place
            : InPlaceState::Read(file_, outline_, is_evidence && process_.keeps_last_calls);
    if (outline_.HasOpenSegment()) thread_.counts.back() = std::move(left.counts);
    finished_ = std::move(left.finished);
    RescueCalls(is_own);
    for (size_t count = 0; const abi::Frame& frame : left.open_frames) {
      if (is_evidence && ++count <= abi::kEvidenceCalls)
        RaiseClaim(frame.call.number, NearestClaim(is_own));
      AddCall(frame.call);
    }
    thread_.open_frames = std::move(left.open_frames);
  }

  // Whether what a thread overwrites can be believed.
  bool IsAtRest() const { return !process_.still_running && !file_.is_cut_off(); }

  void AddExcerpts() {
    for (const auto& [address, excerpt] :
         file_.ReadList(outline_.state.excerpt, &abi::Excerpt::older)) {
      if (excerpt.is_final == 0 && !IsAtRest()) continue;
      if (excerpt.moment.ticks != 0) thread_.rows.push_back({excerpt.moment, "", Claim::kNearest});
      for (RecordReader records(file_, excerpt.calls); records.Next();) {
        ByteReader reader(records.body());
        if (reader.Take<uint64_t>() == 0) TakeFinished(reader);
      }
      RescueCalls(/*is_own=*/false);
      AddRecentRaises(excerpt);
    }
  }

  void AddRecentRaises(const abi::Excerpt& excerpt) {
    constexpr int kNearestRaises = 8;
    std::vector<StoredRow> rows;
    for (const abi::Stream& raises : excerpt.raises) {
      for (RecordReader records(file_, raises); records.Next();) {
        ByteReader reader(records.body());
        const auto row = reader.Take<abi::Row>();
        if (records.kind() != RecordKind::kRow || !reader.ok()) {
          AddRecord(records.kind(), records.body());
        } else {
          rows.push_back({row, std::string(reader.rest())});
        }
      }
    }
    std::ranges::sort(rows, [](const StoredRow& left, const StoredRow& right) {
      return CompareRows(left.row, right.row) > 0;
    });
    // Going back in time, a call is around one of the nearest raises if it is the first so shallow.
    uint32_t wanted_depth = 0;
    for (int newer = 0; StoredRow & stored : rows) {
      const abi::Row& row = stored.row;
      if (row.kind == RowKind::kCall) {
        RaiseClaim(row.ordinal, row.depth <= wanted_depth ? Claim::kNearest : Claim::kOthersRing);
        wanted_depth = std::min(wanted_depth, row.depth - 1);
      } else if (row.kind != RowKind::kEnd) {
        const bool is_near = ++newer <= kNearestRaises;
        stored.claim = is_near ? Claim::kNearest : Claim::kOthersRing;
        if (is_near) wanted_depth = row.depth;
        if (stored.body == BytesOf(true)) ++contents_.raises_rescued;
      }
      thread_.rows.push_back(std::move(stored));
    }
  }

  SpoolFile& file_;
  const Process& process_;
  const ThreadOutline& outline_;
  SpoolContents& contents_;
  std::map<uint32_t, uint32_t>& failures_seen_;
  const bool wants_every_thread_;
  ThreadContents thread_;
  uint64_t wanted_failure_ = 0;  // Evidence follows its failure's row.
  absl::flat_hash_set<uint64_t> rescued_;
  std::vector<abi::FinishedCall> finished_;
  absl::flat_hash_map<uint64_t, Claim> claims_;  // Of the calls that are evidence, by number.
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
  failures_without_evidence = raises_rescued = unreadable_records = 0;
  output = ReadOutputPieces(file, process.outline);
  const bool has_evidence = HasEvidence(process);
  threads.resize(process.outline.threads.size());
  for (size_t index = 0; const ThreadOutline& thread : process.outline.threads) {
    threads[index++] =
        ThreadLoader(file, process, thread, *this, failures_seen, has_evidence).Load(functions);
  }
  for (const std::string& function : functions) {
    // A running thread describes a function a moment before it says whether that is focused.
    const uint32_t id = ByteReader(function).Take<abi::FunctionRecord>().id;
    plans.AddFunction(function, process.live_reading || process.outline.statements.contains(id));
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
