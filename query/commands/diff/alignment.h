// Pairs the calls that two activations of one function made.

#pragma once

#include <span>
#include <vector>

#include "query/commands/diff/call_forest.h"

namespace sensorium::query {

using CallList = std::span<const CallNode* const>;

struct CallPair {
  const CallNode* a = nullptr;
  const CallNode* b = nullptr;
  bool is_moved = false;  // It is out of order with the pairs around it.
};

// In A's order. What is in no pair was added or removed. `ends_align` says that neither list was
// cut short.
std::vector<CallPair> AlignCalls(CallList a, CallList b, bool ends_align);

}  // namespace sensorium::query
