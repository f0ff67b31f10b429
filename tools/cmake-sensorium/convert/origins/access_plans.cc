#include "tools/cmake-sensorium/convert/origins/access_plans.h"

#include <algorithm>

#include "tools/cmake-sensorium/convert/spool/spool_file.h"

namespace sensorium::convert {

bool AccessPlans::Add(std::string_view record) {
  ByteReader reader(record);
  AccessPlan plan;
  plan.head = reader.Take<abi::AccessPlan>();
  while (reader.ok() && plan.steps.size() < plan.head.step_count)
    plan.steps.push_back(reader.Take<abi::AccessStep>());
  while (!reader.rest().empty()) plan.inputs.push_back(reader.Take<abi::AccessInput>());
  const uint32_t registers = plan.head.register_count;
  const auto is_good_step = [&](const abi::AccessStep& step) {
    return (step.target < registers || step.target == abi::kNoRegister) &&
           uint64_t{step.first_input} + step.input_count <= plan.inputs.size();
  };
  const auto is_good_input = [&](abi::AccessInput input) { return input.source < registers; };
  if (!reader.ok() || registers > plan.steps.size() + plan.head.argument_count ||
      plan.head.argument_count > registers || !std::ranges::all_of(plan.steps, is_good_step) ||
      !std::ranges::all_of(plan.inputs, is_good_input))
    return false;
  plans_.try_emplace(plan.head.id, std::move(plan));
  return true;
}

const AccessPlan* AccessPlans::Find(uint32_t id) const {
  const auto found = plans_.find(id);
  return found == plans_.end() ? nullptr : &found->second;
}

}  // namespace sensorium::convert
