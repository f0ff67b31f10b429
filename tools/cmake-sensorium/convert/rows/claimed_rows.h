// Those of one thread's rows that have a better claim than their test case, in order: the kept ones
// merged with the focus chunks that the cut left.
#pragma once

#include <memory>
#include <span>

#include "tools/cmake-sensorium/convert/rows/spool_contents.h"

namespace sensorium::convert {

// Reads up to a stream's next row, noting the exceptions that it describes on the way.
std::optional<abi::Row> NextRow(RecordReader& stream, SpoolContents& contents);

class ClaimedRows {
 public:
  ClaimedRows(SpoolFile& file, SpoolContents& contents, std::span<const StoredRow> kept,
              std::span<const abi::FocusChunk> chunks)
      : file_(file), contents_(contents), kept_(kept), chunks_(chunks) {}

  // Null at the end. A row lasts until the Peek after it is popped.
  const StoredRow* Peek();
  void Pop();

 private:
  void ReadFocusRow();

  SpoolFile& file_;
  SpoolContents& contents_;
  std::span<const StoredRow> kept_;
  std::span<const abi::FocusChunk> chunks_;
  std::unique_ptr<RecordReader> stream_;
  StoredRow focus_{};
  bool has_focus_ = false;
  std::strong_ordering order_ = std::strong_ordering::equal;  // Of the focus row against the kept.
};

}  // namespace sensorium::convert
