// The access plans of one spool (rt/abi/accesses.h), checked.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "rt/abi/accesses.h"

namespace sensorium::convert {

// Each register and input that its steps name exists.
struct AccessPlan {
  std::span<const abi::AccessInput> InputsOf(const abi::AccessStep& step) const {
    return std::span(inputs).subspan(step.first_input, step.input_count);
  }

  abi::AccessPlan head{};
  std::vector<abi::AccessStep> steps;
  std::vector<abi::AccessInput> inputs;
};

class AccessPlans {
 public:
  // The body of a kAccessPlan record. Returns false if it makes no sense.
  bool Add(std::string_view record);
  const AccessPlan* Find(uint32_t id) const;
  bool empty() const { return plans_.empty(); }

 private:
  absl::node_hash_map<uint32_t, AccessPlan> plans_;
};

}  // namespace sensorium::convert
