// Counts each thread's calls by function and caller, in a hash table that only grows.
#pragma once

#include <cstdint>

#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {

// The functions that one caller calls tend to have neighbouring ids, and so neighbouring buckets.
constexpr uint64_t CallerKey(uint32_t function, uint32_t caller) {
  return function + uint64_t{caller} * (kMaxSites + 181);
}
constexpr uint32_t CallerIn(uint64_t key) { return key / CallerKey(0, 1); }

inline abi::CallerTally*& CallerBucket(Recorder& recorder, uint64_t key) {
  return recorder.callers[key % kCallerBuckets];
}

// Null if there is no room.
inline abi::CallerTally* CallerTallyOf(Recorder& recorder, const abi::Tally& callee,
                                       uint32_t caller) {
  abi::CallerTally*& bucket = CallerBucket(recorder, CallerKey(callee.function, caller));
  for (abi::CallerTally* tally = bucket; tally != nullptr; tally = tally->next_in_bucket) {
    if (tally->function == callee.function && tally->caller == caller) return tally;
  }
  auto* tally = recorder.arena.New<abi::CallerTally>();
  if (tally == nullptr) return nullptr;
  *tally = {0, callee.name_hash, 0, 0, callee.function, caller, nullptr, bucket, nullptr};
  return bucket = tally;
}

inline void AddCall(abi::CallerTally& tally, uint64_t newest) {
  const uint64_t calls = tally.calls + 1;
  tally.others = static_cast<int64_t>(newest - calls);
  InOrder();
  tally.calls = calls;
}

// Also for its first in the segment.
inline void CountCall(abi::Thread& thread, abi::CallerTally& tally, uint64_t newest) {
  AddCall(tally, newest);
  if (tally.calls != 1) return;
  tally.next_used = thread.used_callers;
  InOrder();
  thread.used_callers = &tally;
}

}  // namespace sensorium::rt
