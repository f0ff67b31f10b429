#include "tools/cmake-sensorium/convert/values/machine_stack.h"

#include <algorithm>

namespace sensorium::convert {

using abi::StackUse;

void MachineStack::Enter(uint32_t depth, const abi::StackExtent& extent, const Code& code,
                         int64_t frame) {
  // For the frames between two stored ones. Another stack lies further off.
  constexpr uint64_t kReach = 32 << 10;
  const uint64_t high = extent.low + extent.size;
  if (highest_ == 0) {
    lowest_ = extent.low;
    highest_ = high;
  }
  if (high < extent.low || high + kReach < lowest_ ||
      high > (running_.empty() ? highest_ + kReach : running_.back().low)) {
    return;
  }
  lowest_ = std::min(lowest_, extent.low);
  highest_ = std::max(highest_, high);
  running_.push_back({depth, extent.low, high, extent.use, {&code, frame, 0, true}});
}

void MachineStack::LeaveFrom(uint32_t depth) {
  knows_innermost_ = false;
  for (; !running_.empty() && running_.back().depth >= depth; running_.pop_back()) {
    const Call& call = running_.back();
    if (call.use != StackUse::kShared) continue;
    finished_[{call.high, call.end.code->id}] = call;
    largest_finished_ = std::max(largest_finished_, call.high - call.low);
  }
}

void MachineStack::ForgetFinishedCalls() {
  owners_.clear();
  finished_.clear();
  largest_finished_ = 0;
}

void MachineStack::ReadAt(Moment moment, uint32_t depth) {
  LeaveFrom(depth + 1);
  moment_ = moment;
  knows_innermost_ = !running_.empty() && running_.back().depth == depth &&
                     (moment == Moment::kEntry || running_.back().use != StackUse::kUnknown);
}

const MachineStack::Call* MachineStack::CallAt(uint64_t address) const {
  const auto call =
      std::ranges::partition_point(running_, [&](const Call& each) { return each.low > address; });
  return call != running_.end() && address < call->high ? &*call : nullptr;
}

bool MachineStack::IsDead(uint64_t address) const {
  if (!knows_innermost_ || address < lowest_ || address >= highest_) return false;
  const Call& innermost = running_.back();
  if (address < (moment_ == Moment::kInside ? innermost.low : innermost.high)) return true;
  const Call* call = CallAt(address);
  return call != nullptr && call->use == StackUse::kPrivate;
}

MachineStack::Target MachineStack::TargetOf(const DecodedValue& value, uint64_t address) {
  const TypePlan* type = address == value.address ? value.pointee : nullptr;
  // A view of text and the array that it shows have no type in common.
  if (type == nullptr || type->layout.size <= 1) return {address, 0, 0};
  return {address, type->family, type->layout.size};
}

LifeEnd MachineStack::OnlyFinishedCallAt(uint64_t address) const {
  constexpr int kMostLookedAt = 256;
  LifeEnd only;
  int looked_at = 0;
  for (auto next = finished_.lower_bound({address + 1, 0});
       next != finished_.end() && next->first.first - address <= largest_finished_; ++next) {
    const Call& call = next->second;
    if (++looked_at > kMostLookedAt || (call.low <= address && only.code != nullptr)) return {};
    if (call.low <= address) only = call.end;
  }
  return only;
}

void MachineStack::NoteOwner(const Target& target, const Call* call) {
  const LifeEnd end = call != nullptr && call->use == StackUse::kShared ? call->end : LifeEnd();
  auto& owner = owners_.try_emplace(target, Owner{end}).first->second;
  // A call that was handed the pointer dead only passes it on.
  if (owner.handed_it_out || (call != nullptr && owner.found_dead_in >= call->end.frame)) return;
  owner.end = owner.end.code == end.code ? end : LifeEnd();
}

uint64_t MachineStack::DeadAddressUnder(const DecodedValue& value) const {
  if (value.kind == DecodedValue::Kind::kUninitialised) return 0;
  for (const uint64_t address : {value.first_address, value.address, value.elements}) {
    if (IsDead(address)) return address;
  }
  return 0;
}

std::optional<LifeEnd> MachineStack::Follow(const DecodedValue& value) {
  const uint64_t dead = DeadAddressUnder(value);
  if (dead == 0) {
    for (const uint64_t address : {value.address, value.elements}) {
      if (address >= lowest_ && address < highest_)
        NoteOwner(TargetOf(value, address), CallAt(address));
    }
    return std::nullopt;
  }
  const Call& innermost = running_.back();
  const auto [entry, is_new] = owners_.try_emplace(TargetOf(value, dead));
  Owner& owner = entry->second;
  if (moment_ == Moment::kExit && innermost.use == StackUse::kShared &&
      CallAt(dead) == &innermost && owner.found_dead_in < innermost.end.frame) {
    owner = {.end = innermost.end, .handed_it_out = true};
  } else if (is_new) {
    owner.end = OnlyFinishedCallAt(dead);
  }
  owner.found_dead_in = std::max(owner.found_dead_in, innermost.end.frame);
  return owner.end;
}

}  // namespace sensorium::convert
