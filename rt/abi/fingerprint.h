// The hash of a thread's steps. A call folds in its name's hash; the others belong to the innermost
// call.
#pragma once

#include <bit>
#include <cstdint>

namespace sensorium::abi {

inline constexpr char kFingerprintAlgorithm[] = "fold64-v2";

constexpr uint64_t Folded(uint64_t hash, uint64_t step) {
  return std::rotl((hash ^ step) * 0x9e3779b97f4a7c15, 29);
}

// Added. The next fold mixes in how many returns came before it, so a return needs no
// multiplication.
inline constexpr uint64_t kReturnStep = 0x52;

struct Hashes {
  uint64_t segment;
  uint64_t thread;  // Runs on through every segment but those of the cases that it runs.

  constexpr void Fold(uint64_t step) {
    segment = Folded(segment, step);
    thread = Folded(thread, step);
  }
  constexpr void AddReturns(uint64_t returns) {
    segment += returns * kReturnStep;
    thread += returns * kReturnStep;
  }
};

}  // namespace sensorium::abi
