// Chooses which focused rows an invocation's traces keep, when its processes together have too
// many.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rt/abi/spool.h"

namespace sensorium::convert {

struct FocusedThread {
  std::vector<abi::FocusChunk>* chunks;  // In order.
  bool failed;                           // Its process did.
};

// Removes chunks until the rest fit both limits. Those before a failure stay longest, and then each
// thread's last and first, working inwards.
void MakeFocusCut(std::span<const FocusedThread> threads, uint64_t events, int64_t bytes);

int64_t EstimatedChunkBytes(const abi::FocusChunk& chunk);

}  // namespace sensorium::convert
