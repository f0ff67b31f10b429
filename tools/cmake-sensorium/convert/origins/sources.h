// Where a value that is on its way between two steps came from.
#pragma once

#include <algorithm>
#include <span>

#include "absl/container/inlined_vector.h"
#include "query/trace/origins.h"

namespace sensorium::convert {

using OriginId = uint32_t;  // 0 for none.
using Role = trace::Origin::Input::Role;

class Sources {
 public:
  using Input = trace::Origin::Input;

  // Each origin is here once, in its nearest role. When there is no room the farthest makes way.
  void Add(Input input) {
    const auto same = std::ranges::find_if(
        inputs_, [&](const Input& each) { return each.origin == input.origin; });
    if (same != inputs_.end()) {
      if (input.role < same->role) *same = input;
    } else if (inputs_.size() < kMostSize) {
      inputs_.push_back(input);
    } else {
      Input& farthest =
          *std::ranges::max_element(inputs_, {}, [](Input each) { return each.role; });
      has_more |= std::max(farthest.role, input.role) == Role::kValue;
      if (input.role < farthest.role) farthest = input;
    }
  }
  void Add(OriginId origin, Role role, bool is_by_value = false) {
    if (origin != 0) Add(Input{origin & trace::kMostOrigins, role, is_by_value});
  }
  // None of them comes nearer than `role`.
  void Add(const Sources& others, Role role) {
    for (Input input : others.inputs_) {
      input.role = std::max(input.role, role);
      Add(input);
    }
    has_more |= others.has_more && role == Role::kValue;
  }

  std::span<const Input> inputs() const { return {inputs_.data(), inputs_.size()}; }

  bool is_copy = false;  // The value is that of the first.
  bool has_more = false;
  uint32_t time = 0;  // Of a branch: when it was last taken.

 private:
  static constexpr size_t kMostSize = 16;

  absl::InlinedVector<Input, 6> inputs_;
};

}  // namespace sensorium::convert
