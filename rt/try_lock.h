// A lock that gives up rather than wait for ever: its holder may have been left by siglongjmp.
#pragma once

#include "rt/system.h"

namespace sensorium::rt {

class TryLock {
 public:
  explicit TryLock(bool& locked) : locked_(locked) {
    constexpr int kAttempts = 100'000;
    for (int attempt = 0; attempt < kAttempts && !held_; ++attempt) {
      held_ = !Atomic(locked_).exchange(true);
    }
  }
  ~TryLock() {
    if (held_) Atomic(locked_) = false;
  }
  TryLock(const TryLock&) = delete;
  TryLock& operator=(const TryLock&) = delete;
  bool held() const { return held_; }

 private:
  bool& locked_;
  bool held_ = false;
};

}  // namespace sensorium::rt
