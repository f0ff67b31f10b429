#include "tools/cmake-sensorium/convert/rows/claimed_rows.h"

#include "query/base/check.h"

namespace sensorium::convert {

std::optional<abi::Row> NextRow(RecordReader& stream, SpoolContents& contents) {
  while (stream.Next()) {
    if (stream.kind() == abi::RecordKind::kRow && stream.body().size() >= sizeof(abi::Row))
      return ByteReader(stream.body()).Take<abi::Row>();
    // Nothing else is written to the stream of a case or of a focus.
    if (stream.kind() == abi::RecordKind::kException) {
      contents.AddException(stream.body());
    } else {
      ++contents.unreadable_records;
    }
  }
  return std::nullopt;
}

void ClaimedRows::ReadFocusRow() {
  while (!has_focus_ && (stream_ != nullptr || !chunks_.empty())) {
    if (stream_ == nullptr) {
      stream_ = std::make_unique<RecordReader>(file_, chunks_.front().stream);
      chunks_ = chunks_.subspan(1);
    }
    const std::optional<abi::Row> row = NextRow(*stream_, contents_);
    if (!row) stream_ = nullptr;
    // A chunk starts with the frames then open, which the one before it may have had.
    has_focus_ = row && CompareRows(*row, focus_.row) > 0;
    if (!has_focus_) continue;
    focus_.row = *row;
    focus_.body = stream_->body().substr(sizeof(abi::Row));
    focus_.claim = StoredRow::Claim::kFocus;
  }
}

const StoredRow* ClaimedRows::Peek() {
  ReadFocusRow();
  if (!has_focus_) {
    order_ = std::strong_ordering::greater;
    return kept_.empty() ? nullptr : &kept_.front();
  }
  order_ = kept_.empty() ? std::strong_ordering::less : CompareRows(focus_.row, kept_.front().row);
  if (order_ == 0) focus_.claim = std::min(focus_.claim, kept_.front().claim);
  // Of two rows for one event, the timed one has the values.
  return order_ < 0 || (order_ == 0 && focus_.row.ticks != 0) ? &focus_ : &kept_.front();
}

void ClaimedRows::Pop() {
  SENSORIUM_DCHECK((order_ > 0 || has_focus_) && (order_ < 0 || !kept_.empty()));
  if (order_ <= 0) has_focus_ = false;
  if (order_ >= 0) kept_ = kept_.subspan(1);
}

}  // namespace sensorium::convert
