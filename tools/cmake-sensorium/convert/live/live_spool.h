// Reads a spool that its process may still be writing.
//
// A thread's stack, ring and tallies are overwritten in place. They are read under a hold
// (rt/hold.h), and believed only when two readings in a row agree. Streams only grow, so they are
// copied afterwards; their pages may be given away meanwhile, so a copy is believed only if its
// owner still has them when it is done.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "tools/cmake-sensorium/convert/spool/spool_outline.h"

namespace sensorium::convert {

class LiveSpool {
 public:
  explicit LiveSpool(SpoolFile file) : file_(std::move(file)) {}

  // As it stands now, with each thread's remains. `is_running` says whether to hold the threads.
  absl::StatusOr<SpoolOutline> ReadOutline(bool is_running);

  // What the outline's streams have gained since the last call: about the newest `most_bytes` of
  // that. Those that gained nothing, or could not be copied, are emptied in the outline.
  SpoolFile::StreamCopies CopyStreams(SpoolOutline& outline, uint64_t most_bytes);

 private:
  using Position = RecordReader::Position;

  std::optional<ThreadOutline> ReadThread(const abi::Thread* address);
  void CopyChunks(ThreadOutline& thread, uint64_t most_bytes, SpoolFile::StreamCopies& copies);
  std::string Copy(const abi::Stream& stream, Position& position, uint64_t most_bytes);

  SpoolFile file_;
  std::map<std::pair<uint32_t, uint32_t>, Position> segments_;  // By thread and index.
  std::map<uint64_t, Position> chunks_;                         // By serial.
};

}  // namespace sensorium::convert
