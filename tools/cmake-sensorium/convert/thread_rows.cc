#include "tools/cmake-sensorium/convert/thread_rows.h"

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
      kept_(contents.threads[thread].rows) {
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
  case_row_.reset();
  while (stream_ != nullptr && stream_->Next()) {
    if (stream_->kind() == abi::RecordKind::kException) contents_.AddException(stream_->body());
    if (stream_->kind() == abi::RecordKind::kRow && stream_->body().size() >= sizeof(abi::Row)) {
      case_row_ = ByteReader(stream_->body()).Take<abi::Row>();
      return;
    }
  }
  stream_ = nullptr;
}

const ThreadRows::Item* ThreadRows::Next() {
  if (case_row_used_) ReadCaseRow();
  const StoredRow* kept = next_kept_ < kept_.size() ? &kept_[next_kept_] : nullptr;
  if (case_row_) {
    const auto order =
        kept == nullptr ? std::strong_ordering::less : CompareRows(*case_row_, kept->row);
    case_row_used_ = order <= 0;
    if (order == 0 && kept->row.ticks == 0) ++next_kept_;
    if (order < 0 || (order == 0 && kept->row.ticks == 0)) {
      item_ = {*case_row_, stream_->body().substr(sizeof(abi::Row)), Source::kCaseStream,
               order == 0 ? kept : nullptr};
      return &item_;
    }
  } else if (next_segment_ < segments_.size()) {
    const abi::Segment& segment = segments_[next_segment_];
    const abi::Row start = {segment.calls_at_start,
                            segment.sequence,
                            segment.ticks,
                            segment.depth_at_start,
                            0,
                            0,
                            abi::RowKind::kRaise,
                            0,
                            0};
    if (kept == nullptr || CompareRows(start, kept->row) < 0) {
      ++next_segment_;
      OpenStream();
      item_ = {start, {}, Source::kSegmentStart, nullptr};
      return &item_;
    }
  }
  if (kept == nullptr) return nullptr;
  ++next_kept_;
  item_ = {kept->row, kept->body, Source::kKept, kept};
  return &item_;
}

}  // namespace sensorium::convert
