// One thread's rows in order: the claimed ones merged with the streams of the cases that the cut
// left, and the start of each segment.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "tools/cmake-sensorium/convert/rows/claimed_rows.h"

namespace sensorium::convert {

// Whether the trace takes this segment's stream.
bool IsTaken(const Process& process, const abi::Segment& segment);

class ThreadRows {
 public:
  enum class Source : uint8_t { kSegmentStart, kKept, kCaseStream };

  struct Item {
    abi::Row row;
    std::string_view body;
    Source source;
    const StoredRow* kept;  // Set if it has a better claim than its case, whatever its source.
  };

  ThreadRows(SpoolFile& file, const Process& process, SpoolContents& contents, size_t thread);

  // Null at the end. An item lasts until the next call.
  const Item* Next();

 private:
  void ReadCaseRow();
  void OpenStream();

  SpoolFile& file_;
  const Process& process_;
  SpoolContents& contents_;
  const std::vector<abi::Segment>& segments_;
  ClaimedRows claimed_;
  size_t next_segment_ = 1;
  std::unique_ptr<RecordReader> stream_;
  std::optional<abi::Row> case_row_;
  bool case_row_used_ = true;
  Item item_{};
};

}  // namespace sensorium::convert
