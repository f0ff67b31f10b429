// What a launched command printed, kept in <launch>/output until the converter reads it.
//
// The file is three segments of one size. The first keeps the start of the output; the other two
// are filled in turn, so the end of the output is always there and the file never outgrows them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace sensorium::convert {

enum class OutputStream : uint8_t { kStdout = 1, kStderr, kMerged };

// The size that one launch's log may reach under a given --max-bytes.
uint64_t OutputLogLimit(uint64_t max_bytes);

// Writes through to the file, so a killed writer loses nothing. It reports no errors: output that
// could not be written is counted as dropped by the next chunk that can.
class OutputLogWriter {
 public:
  OutputLogWriter(const std::filesystem::path& launch_directory, uint64_t limit_bytes);
  OutputLogWriter(const OutputLogWriter&) = delete;
  OutputLogWriter& operator=(const OutputLogWriter&) = delete;
  ~OutputLogWriter();

  // Stamps `data` with CLOCK_MONOTONIC.
  void Append(OutputStream stream, std::string_view data);

 private:
  int fd_;
  uint64_t segment_bytes_;
  uint64_t segment_ = 0;
  uint64_t segment_used_ = 0;
  uint64_t position_ = 0;  // Bytes of output so far, kept or not.
};

struct OutputChunk {
  std::string stream;  // "stdout", "stderr" or "merged".
  int64_t monotonic_ns = 0;
  std::string data;  // Raw bytes: a chunk may end inside a line or a character.
  // If its place among the calls is known: the thread and the sequence of the row that marks it.
  std::optional<std::pair<uint32_t, uint64_t>> piece = {};
};

struct OutputLog {
  std::vector<OutputChunk> chunks;  // In the order they were printed.
  uint64_t dropped_bytes = 0;
};

// A launch without a log printed nothing. A log that was cut off is read up to the cut.
absl::StatusOr<OutputLog> ReadOutputLog(const std::filesystem::path& launch_directory);

}  // namespace sensorium::convert
