// Chooses what an invocation's traces keep. It depends on nothing but its input's order and sizes,
// so the result is the same however the tests were scheduled.
#pragma once

#include <cstdint>
#include <span>
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::convert {

// One test case, or all that a process did outside its cases.
struct CutUnit {
  bool failing = false;
  bool selected = false;      // By --case.
  uint64_t cost = 0;          // abi::CaseCost
  uint32_t failures = 0;      // Failed assertions.
  uint64_t weight = 0;        // abi::WeightOf
  uint64_t roots_weight = 0;  // The part of that which stays when the unit is dropped.
  bool is_small = true;
  bool is_cut_short = false;  // For want of abi::CaseRoom.

  // The result.
  uint32_t dropped = 0;  // An abi::Drop, or 0.
  bool roots_lose_large_values = false;
  uint32_t failures_with_evidence = 0;
};

// The first failing units are kept, and then the cheapest others while they fit the allowance.
void MakeFinalCut(std::span<CutUnit> units, Retain retain);

}  // namespace sensorium::convert
