// Counts each thread's calls by function and caller, in a hash table that only grows.
#pragma once

#include <cstdint>

#include "rt/thread.h"

namespace sensorium::rt {

// The functions that one caller calls tend to have neighbouring ids, and so neighbouring buckets.
inline abi::CallerTally*& CallerBucket(Recorder& recorder, uint32_t function, uint32_t caller) {
  return recorder.callers[(function + caller * 181) % kCallerBuckets];
}

// Null before the first such call.
inline abi::CallerTally* FindCallerTally(Recorder& recorder, uint32_t function, uint32_t caller) {
  abi::CallerTally* tally = CallerBucket(recorder, function, caller);
  while (tally != nullptr && (tally->function != function || tally->caller != caller)) [[unlikely]]
    tally = tally->next_in_bucket;
  return tally;
}

// For a call that the innermost frame makes. Null if there is no room.
inline abi::CallerTally* CallerTallyOf(Recorder& recorder, uint32_t function) {
  const uint32_t caller = recorder.thread->top->call.function;
  abi::CallerTally* tally = FindCallerTally(recorder, function, caller);
  if (tally != nullptr) return tally;
  tally = recorder.arena.New<abi::CallerTally>();
  if (tally == nullptr) return nullptr;
  abi::CallerTally*& bucket = CallerBucket(recorder, function, caller);
  *tally = {function, caller, 0, nullptr, bucket, 0};
  return bucket = tally;
}

}  // namespace sensorium::rt
