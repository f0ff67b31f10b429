// Keeps an invocation's traces under --max-bytes, giving way to better claims.
#pragma once

#include <atomic>
#include <cstdint>

#include "query/trace/writer.h"

namespace sensorium::convert {

// The room that all traces being written share. Each trace's fixed part is set aside beforehand.
using SharedBytes = std::atomic<int64_t>;

// About what a row with this many captured bytes adds to a trace, erring on the high side.
constexpr int64_t EstimatedRowBytes(uint64_t rows, uint64_t captured_bytes) {
  return static_cast<int64_t>(rows * 200 + captured_bytes * 4);
}

// The same for the rows that log accesses.
constexpr int64_t EstimatedOriginBytes(uint64_t logged_bytes) {
  return static_cast<int64_t>(logged_bytes / 2);
}

class ByteBudget {
 public:
  ByteBudget(SharedBytes& shared, trace::Writer& writer)
      : shared_(shared), writer_(writer), charged_(static_cast<int64_t>(writer.EstimatedBytes())) {}

  // Whether more than `set_aside` bytes are left.
  bool HasRoom(int64_t set_aside) {
    constexpr int64_t kStep = 16 << 10;  // So that threads seldom write the shared count.
    const int64_t uncharged = static_cast<int64_t>(writer_.EstimatedBytes()) - charged_;
    if (uncharged > kStep) {
      shared_ -= uncharged;
      charged_ += uncharged;
    }
    const bool has_room = shared_.load(std::memory_order_relaxed) - kStep > set_aside;
    ran_out_ |= !has_room;
    return has_room;
  }

  bool ran_out() const { return ran_out_; }

 private:
  SharedBytes& shared_;
  trace::Writer& writer_;
  int64_t charged_;
  bool ran_out_ = false;
};

}  // namespace sensorium::convert
