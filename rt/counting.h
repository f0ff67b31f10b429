// What is done for every call, stored or not. It reads no clock, takes no lock, makes no system
// call and follows none of the program's pointers.
#pragma once

#include <bit>
#include <cstdint>

#include "rt/abi/probes.h"
#include "rt/system.h"
#include "rt/thread.h"

namespace sensorium::rt {

// Steps of the fingerprint. A call folds its site's hash; the rest belong to the innermost call.

inline uint64_t Folded(uint64_t hash, uint64_t step) {
  return std::rotl((hash ^ step) * 0x9e3779b97f4a7c15, 29);
}

inline void Fold(abi::Thread& thread, uint64_t step) {
  thread.hash = Folded(thread.hash, step);
  thread.thread_hash = Folded(thread.thread_hash, step);
}

// The next fold mixes in how many returns came before it, so a return needs no multiplication.
inline constexpr uint64_t kReturnStep = 0x52;

inline void FoldReturn(abi::Thread& thread) {
  thread.hash += kReturnStep;
  InOrder();  // Or both become one wide load, which stalls on the two stores of the last fold.
  thread.thread_hash += kReturnStep;
}

// Frames, tallies and ring pages are all allocated on this alignment.
using Pair = uint64_t __attribute__((vector_size(16)));
static_assert(offsetof(abi::Tally, last) % sizeof(Pair) == 0 &&
              offsetof(abi::RingPage, calls) % sizeof(Pair) == 0 &&
              sizeof(abi::FinishedCall) % sizeof(Pair) == 0);

struct Words {
  uint64_t at[abi::kWords];
};

// Two words in one store, which a later 16-byte load can be served from without a stall.
inline void StorePair(void* to, uint64_t first, uint64_t second) {
  *static_cast<Pair*>(to) = Pair{first, second};
}

// The first thing done to a frame that is about to be pushed.
inline void SetWords(abi::Frame& frame, const Words& words) {
  static_assert(offsetof(abi::Call, depth) == 56);
  StorePair(&frame.call.words[0], words.at[0], words.at[1]);
  StorePair(&frame.call.words[2], words.at[2], words.at[3]);
  StorePair(&frame.call.words[4], words.at[4], frame.call.depth);  // Clears the flags and marks.
}

inline uint64_t Push(abi::Thread& thread, abi::Frame& frame, abi::Site* site, abi::Tally* tally) {
  static_assert(offsetof(abi::Call, number) == 8);
  const uint64_t number = ++thread.calls;
  StorePair(&frame.call, site->id | uint64_t{thread.top->line} << 32, number);
  frame.site = site;
  frame.tally = tally;
  frame.line = 0;
  InOrder();
  thread.top = &frame;
  return number;
}

// Leaves the call in the ring and in its function's tally. Returns whether the ring's page is full.
inline bool Pop(Recorder& recorder, abi::Thread& thread, abi::Frame& frame, uint64_t result) {
  static_assert(sizeof(abi::Call) == 4 * sizeof(Pair));
  abi::FinishedCall* entry = recorder.ring_next++;
  // Spelled out, because a copy of the struct goes through the stack.
  const Pair* call = reinterpret_cast<const Pair*>(&frame.call);
  const Pair first = call[0], second = call[1], third = call[2], fourth = call[3];
  const Pair end = {result, thread.calls};
  const auto copy_to = [&](abi::FinishedCall* finished) {
    Pair* to = reinterpret_cast<Pair*>(finished);
    to[0] = first;
    InOrder();  // An entry that is half written has the number of a call that is still open.
    to[1] = second;
    to[2] = third;
    to[3] = fourth;
    to[4] = end;
  };
  copy_to(entry);
  copy_to(&frame.tally->last);
  InOrder();
  thread.top = frame.parent;
  return entry + 1 == recorder.ring_end;
}

}  // namespace sensorium::rt
