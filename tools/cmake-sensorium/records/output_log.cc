#include "tools/cmake-sensorium/records/output_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <system_error>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "query/base/files.h"

namespace sensorium::convert {
namespace {

constexpr char kFileName[] = "output";
constexpr uint64_t kMagic = 0x3154554f'534e4553;  // "SENSOUT1"
constexpr uint64_t kSegments = 3;
constexpr uint64_t kMinSegmentBytes = 256;

struct FileHeader {
  uint64_t magic;
  uint64_t segment_bytes;
};

// A header with no length ends a segment.
struct ChunkHeader {
  uint64_t position;  // Of the chunk's first byte in the whole output.
  int64_t monotonic_ns;
  uint32_t length;
  uint32_t stream;
};

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
bool Consume(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  std::memcpy(&value, &bytes.front(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

void WriteAt(int fd, std::string_view bytes, uint64_t offset) {
  std::ignore = pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

const char* StreamName(uint32_t stream) {
  if (stream == static_cast<uint32_t>(OutputStream::kStdout)) return "stdout";
  if (stream == static_cast<uint32_t>(OutputStream::kStderr)) return "stderr";
  return "merged";
}

}  // namespace

uint64_t OutputLogLimit(uint64_t max_bytes) {
  return std::min<uint64_t>(max_bytes / 256, uint64_t{3} << 20);
}

OutputLogWriter::OutputLogWriter(const std::filesystem::path& launch_directory,
                                 uint64_t limit_bytes)
    : fd_(open((launch_directory / kFileName).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
               0600)),
      segment_bytes_(std::max(limit_bytes / kSegments, kMinSegmentBytes)) {
  if (fd_ >= 0) WriteAt(fd_, BytesOf(FileHeader{kMagic, segment_bytes_}), 0);
}

OutputLogWriter::~OutputLogWriter() {
  if (fd_ >= 0) close(fd_);
}

void OutputLogWriter::Append(OutputStream stream, std::string_view data) {
  if (fd_ < 0) return;
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  constexpr uint64_t kOverhead = 2 * sizeof(ChunkHeader);
  while (!data.empty()) {
    if (segment_used_ + kOverhead >= segment_bytes_) {
      segment_ = segment_ == 1 ? 2 : 1;
      segment_used_ = 0;
    }
    const std::string_view part = data.substr(0, segment_bytes_ - segment_used_ - kOverhead);
    const ChunkHeader header{position_, now.count(), static_cast<uint32_t>(part.size()),
                             static_cast<uint32_t>(stream)};
    // The empty header hides what the segment held on its previous turn.
    std::string bytes(BytesOf(header));
    bytes.append(part).append(BytesOf(ChunkHeader{}));
    WriteAt(fd_, bytes, sizeof(FileHeader) + (segment_ * segment_bytes_) + segment_used_);
    segment_used_ += sizeof header + part.size();
    position_ += part.size();
    data.remove_prefix(part.size());
  }
}

absl::StatusOr<OutputLog> ReadOutputLog(const std::filesystem::path& launch_directory) {
  const std::filesystem::path path = launch_directory / kFileName;
  const std::optional<std::string> contents = ReadFile(path);
  if (!contents) {
    if (!Exists(path)) return OutputLog{};
    return absl::PermissionDeniedError(absl::StrCat("cannot read ", path.string()));
  }
  std::string_view rest = *contents;
  FileHeader file_header{};
  if (!Consume(rest, file_header)) return OutputLog{};
  if (file_header.magic != kMagic || file_header.segment_bytes < kMinSegmentBytes) {
    return absl::DataLossError(absl::StrCat(path.string(), " is not an output log"));
  }

  std::map<uint64_t, OutputChunk> by_position;
  while (!rest.empty()) {
    std::string_view segment = rest.substr(0, file_header.segment_bytes);
    rest.remove_prefix(segment.size());
    ChunkHeader header{};
    while (Consume(segment, header) && header.length != 0) {
      const std::string_view data = segment.substr(0, header.length);
      segment.remove_prefix(data.size());
      by_position[header.position] = {StreamName(header.stream), header.monotonic_ns,
                                      std::string(data)};
    }
  }

  OutputLog log;
  uint64_t end = 0;
  for (auto& [position, chunk] : by_position) {
    if (position < end) continue;
    log.dropped_bytes += position - end;
    end = position + chunk.data.size();
    log.chunks.push_back(std::move(chunk));
  }
  return log;
}

}  // namespace sensorium::convert
