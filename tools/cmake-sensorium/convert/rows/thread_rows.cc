// Two ordered sources are merged: the present segment's stream, and the claimed rows. An event that
// is in both is given once, from the source that has its values. When a segment's stream has run
// out, the next segment's start takes its place in the merge, so claimed rows fall into the right
// segment even if the cut left no stream at all.
#include "tools/cmake-sensorium/convert/rows/thread_rows.h"

namespace sensorium::convert {

bool IsTaken(const Process& process, const abi::Segment& segment) {
  return segment.state != abi::SegmentState::kReleased &&
         process.outline.cases.at(segment.case_index).state.dropped == 0 &&
         process.cut.at(segment.case_index).dropped == 0;
}

ThreadRows::ThreadRows(SpoolFile& file, const Process& process, SpoolContents& contents,
                       size_t thread)
    : file_(file),
      process_(process),
      contents_(contents),
      segments_(process.outline.threads[thread].segments),
      claimed_(file, contents, contents.threads[thread].rows,
               process.outline.threads[thread].focus) {
  OpenStream();
}

void ThreadRows::OpenStream() {
  const abi::Segment& segment = segments_[next_segment_ - 1];
  stream_ =
      IsTaken(process_, segment) ? std::make_unique<RecordReader>(file_, segment.stream) : nullptr;
  case_row_used_ = true;
}

void ThreadRows::ReadCaseRow() {
  case_row_used_ = false;
  case_row_ = stream_ == nullptr ? std::nullopt : NextRow(*stream_, contents_);
  if (!case_row_) stream_ = nullptr;
}

const ThreadRows::Item* ThreadRows::Next() {
  if (case_row_used_) ReadCaseRow();
  const StoredRow* kept = claimed_.Peek();
  if (case_row_) {
    const auto order =
        kept == nullptr ? std::strong_ordering::less : CompareRows(*case_row_, kept->row);
    case_row_used_ = order <= 0;
    if (order == 0 && kept->row.ticks == 0) claimed_.Pop();
    if (order < 0 || (order == 0 && kept->row.ticks == 0)) {
      item_ = {*case_row_, stream_->body().substr(sizeof(abi::Row)), Source::kCaseStream,
               order == 0 ? kept : nullptr};
      return &item_;
    }
  } else if (next_segment_ < segments_.size()) {
    const abi::Segment& segment = segments_[next_segment_];
    const abi::Row start = {
        segment.calls_at_start, segment.sequence, segment.ticks, segment.depth_at_start, 0, 0,
        abi::RowKind::kRaise};
    if (kept == nullptr || CompareRows(start, kept->row) < 0) {
      ++next_segment_;
      OpenStream();
      item_ = {start, {}, Source::kSegmentStart, nullptr};
      return &item_;
    }
  }
  if (kept == nullptr) return nullptr;
  claimed_.Pop();
  item_ = {kept->row, kept->body, Source::kKept, kept};
  return &item_;
}

}  // namespace sensorium::convert
