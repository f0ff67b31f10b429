// What a process printed, as the runtime copied it at the time (rt/output.h).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/spool/spool_outline.h"

namespace sensorium::convert {

// Text that one thread printed with no call in between. It is not redacted.
struct OutputPiece {
  uint32_t thread;
  uint64_t sequence;  // Of its row.
  uint64_t ticks;
  abi::OutputRecord record;
  std::string text;
};

// In the order they were printed.
std::vector<OutputPiece> ReadOutputPieces(SpoolFile& file, const SpoolOutline& outline);

}  // namespace sensorium::convert
