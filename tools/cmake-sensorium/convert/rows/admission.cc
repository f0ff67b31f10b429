// Rows are written in the order of time, but the best of them, the evidence for a failure, tend to
// come last. So the bytes that each claim will need are estimated first, and a row is admitted only
// if there is room beyond what is still set aside for better claims. Each row that passes takes its
// share off its own claim's estimate. An end or a failure is always admitted, so that no stored
// frame is left open for lack of room.
#include "tools/cmake-sensorium/convert/rows/admission.h"

#include <numeric>

#include "tools/cmake-sensorium/convert/retention/focus_cut.h"

namespace sensorium::convert {

Admission::Admission(const Process& process, const SpoolContents& contents, int64_t output_bytes,
                     ByteBudget& budget)
    : process_(process), budget_(budget), summaries_(output_bytes) {
  for (const Code* code : contents.plans.codes()) {
    summaries_ += 3 * std::ssize(code->file) + 3 * std::ssize(code->qualname) + 150;
  }
  for (const ThreadContents& thread : contents.threads) {
    summaries_ += 80;
    for (const auto& counts : thread.counts) summaries_ += 120 + 30 * std::ssize(counts);
    for (const StoredRow& kept : thread.rows)
      SetAsideFor(kept.claim) += EstimatedRowBytes(1, kept.body.size());
  }
  for (const ThreadOutline& thread : process.outline.threads) {
    for (const abi::FocusChunk& chunk : thread.focus)
      SetAsideFor(StoredRow::Claim::kFocus) += EstimatedChunkBytes(chunk);
    for (const abi::Segment& segment : thread.segments) {
      if (IsFailing(segment) && IsTaken(process, segment)) {
        const uint64_t rows = segment.rows + segment.heap_rows;
        failing_ += EstimatedRowBytes(rows, segment.stream.committed - rows * sizeof(abi::Row));
      }
    }
  }
}

int64_t Admission::SetAsideBefore(StoredRow::Claim claim) const {
  return std::accumulate(claimed_.begin(), claimed_.begin() + static_cast<ptrdiff_t>(claim),
                         claim < StoredRow::Claim::kFocus ? 0 : summaries_);
}

bool Admission::Admits(const ThreadRows::Item& item, const abi::Segment& segment, bool& is_full) {
  if (item.source == ThreadRows::Source::kSegmentStart) is_full = false;
  if (item.source == ThreadRows::Source::kSegmentStart) return true;
  const auto estimate = [&](size_t size) {
    return item.row.kind == abi::RowKind::kAccesses ? EstimatedOriginBytes(sizeof item.row + size)
                                                    : EstimatedRowBytes(1, size);
  };
  const int64_t bytes = estimate(item.body.size());
  const bool is_failing = item.source == ThreadRows::Source::kCaseStream && IsFailing(segment);
  if (item.kept != nullptr) {
    int64_t& set_aside = SetAsideFor(item.kept->claim);
    set_aside = std::max<int64_t>(set_aside - estimate(item.kept->body.size()), 0);
  }
  if (is_failing) failing_ = std::max<int64_t>(failing_ - bytes, 0);
  if (item.row.kind == abi::RowKind::kEnd || item.row.kind == abi::RowKind::kFailure ||
      item.row.kind == abi::RowKind::kOutput) {
    return true;
  }
  if (item.kept != nullptr) {
    const StoredRow::Claim claim = item.kept->claim;
    // The older calls of a ring give way to its newer ones.
    const bool is_ring = claim == StoredRow::Claim::kRing || claim == StoredRow::Claim::kOthersRing;
    return (item.row.calls == 1 && item.row.kind == abi::RowKind::kCall) ||
           budget_.HasRoom(SetAsideBefore(claim) + (is_ring ? SetAsideFor(claim) / 4 : 0));
  }
  constexpr StoredRow::Claim kWeakest = StoredRow::Claim::kKept;
  is_full = is_full || !budget_.HasRoom(SetAsideBefore(kWeakest) + SetAsideFor(kWeakest) +
                                        (is_failing ? 0 : failing_));
  return !is_full;
}

}  // namespace sensorium::convert
