// A call that a logged function is making. If the callee logs nothing, what it did is judged from
// what its arguments pointed at, before and after.
#pragma once

#include <string>
#include <vector>

#include "rt/abi/accesses.h"
#include "tools/cmake-sensorium/convert/origins/origin_log.h"

namespace sensorium::convert {

struct PendingCall {
  struct Loan {
    const abi::AccessStep* step;
    uint64_t address;
    uint64_t size;
    std::string values;
    Sources read;
  };

  // All that it was given, with what would decide a comparison nearest.
  Sources Inputs() const;
  Sources AllInputs(const Loan* except, Role of_loans) const;
  void ApplyChange(OriginLog& log, trace::Origin origin, const abi::LentChange& change,
                   std::string_view now, std::string_view was) const;
  // Call it with all loans read, before any changes.
  void FindFirstDifference(OriginLog& log);

  const abi::AccessStep* step = nullptr;  // Null between calls.
  std::vector<Sources> arguments;
  std::vector<Loan> loans;
  Sources control;
  Sources first_difference;
  Sources result;
  uint64_t thread_calls = 0;
  OriginId first_origin = 0;
  bool is_linked = false;  // The callee logs.
};

}  // namespace sensorium::convert
