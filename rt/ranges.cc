// A range is fixed by the arguments as they were at entry. The argument itself, wherever it has
// been moved to since, reaches to that range's end. So does a variable or a result that points into
// a range of text, which otherwise would be read on to some NUL that is no part of it.
#include "rt/ranges.h"

#include <span>

#include "rt/abi/probes.h"
#include "rt/system.h"

namespace sensorium::rt {
namespace {

using abi::RangeKind;

constexpr uint64_t kMostPointersCounted = 1024;

class Arguments {
 public:
  Arguments(MemoryReader& memory, const abi::Frame& frame)
      : memory_(memory), frame_(frame), function_(frame.site->function()) {}

  std::span<const abi::Range> ranges() const {
    return {At<abi::Range>(function_.ranges), function_.range_count};
  }
  const abi::Slot& slot(uint32_t index) const { return function_.parameters()[index]; }
  const abi::Type& TypeOf(const abi::Slot& slot) const { return *At<abi::Type>(slot.type); }

  // The argument that this slot is, or is the variable of; or -1.
  int IndexOf(const abi::Slot& wanted) const {
    for (int index = 0; index < function_.parameter_count; ++index) {
      if (slot(index).name == wanted.name && slot(index).type == wanted.type) return index;
    }
    return -1;
  }

  uint64_t Word(uint32_t index) const {
    constexpr uint32_t kLast = abi::kWords - 1;
    if (function_.parameter_count <= abi::kWords || index < kLast) return frame_.call.words[index];
    uint64_t word = 0;
    memory_.Word(frame_.call.words[kLast] + sizeof word * (index - kLast), word);
    return word;
  }

  // Whether another argument points at `address`, or between the range's start and there.
  bool IsNearerToAnother(uint64_t address, const abi::Range& range) const {
    for (uint32_t index = 0; index < function_.parameter_count; ++index) {
      const bool is_own =
          index == range.pointer || (range.kind == RangeKind::kEnd && index == range.bound);
      if (!is_own && Word(index) > Word(range.pointer) && Word(index) <= address) return true;
    }
    return false;
  }

  // kImpossibleLength if the arguments give none.
  uint64_t LengthOf(const abi::Range& range) const {
    const uint64_t first = Word(range.pointer);
    if (first == 0) return kImpossibleLength;
    if (range.kind == RangeKind::kFixed || range.kind == RangeKind::kAtLeast) return range.count;
    if (range.kind == RangeKind::kOpen) return abi::kMaxTextUnits + 1;
    if (range.kind == RangeKind::kUntilNull) return CountPointers(first);
    const uint64_t bound = Word(range.bound);
    if (range.kind != RangeKind::kEnd) {
      return IsPossibleLength(bound, TypeOf(slot(range.bound)).size) ? bound : kImpossibleLength;
    }
    return bound - first < kImpossibleLength ? (bound - first) / TypeOf(slot(range.pointer)).stride
                                             : kImpossibleLength;
  }

 private:
  template <typename T>
  const T* At(abi::TableRef ref) const {
    return reinterpret_cast<const T*>(frame_.site->module()->table() + ref);
  }

  uint64_t CountPointers(uint64_t first) const {
    uint64_t pointer = 0;
    for (uint64_t count = 0;
         count < kMostPointersCounted && memory_.Word(first + count * sizeof pointer, pointer);
         ++count) {
      if (pointer == 0) return count;
    }
    return kImpossibleLength;
  }

  MemoryReader& memory_;
  const abi::Frame& frame_;
  const abi::Function& function_;
};

bool IsOutputText(const Arguments& arguments, const abi::Range& range) {
  const abi::Slot& pointer = arguments.slot(range.pointer);
  return (pointer.flags & abi::kIsOutput) != 0 && abi::PointsAtText(arguments.TypeOf(pointer));
}

// From `target` to the range's end, if it lies in the range.
ElementRange RestOf(const Arguments& arguments, const abi::Range& range, uint64_t target) {
  const uint32_t stride = arguments.TypeOf(arguments.slot(range.pointer)).stride;
  const uint64_t length = arguments.LengthOf(range);
  const uint64_t offset = target - arguments.Word(range.pointer);
  if (length >= kImpossibleLength || offset > length * stride) return {};
  const bool is_output = (arguments.slot(range.pointer).flags & abi::kIsOutput) != 0;
  return {target, length - offset / stride,
          range.kind == RangeKind::kCapacity || range.kind == RangeKind::kOpen,
          range.kind == RangeKind::kAtLeast || range.kind == RangeKind::kOpen,
          !is_output && (range.is_guessed || length < range.count)};
}

ElementRange OfOwnRange(const Arguments& arguments, const abi::Range& range, uint64_t target) {
  ElementRange rest = RestOf(arguments, range, target);
  if (!IsOutputText(arguments, range)) {
    if (range.kind == RangeKind::kOpen) rest = {target, abi::kMaxTextUnits + 1, true};
    return rest;
  }
  if (rest.first == 0) rest = {.first = target, .length = abi::kMaxTextUnits, .may_go_on = true};
  rest.tag = abi::Tag::kOutput;
  return rest;
}

// For a variable or the result.
ElementRange InsideRange(const Arguments& arguments, const abi::Range& range, const abi::Slot& slot,
                         uint64_t target) {
  const abi::Slot& pointer = arguments.slot(range.pointer);
  const abi::Type& type = arguments.TypeOf(slot);
  if (type.kind == abi::TypeKind::kAddress || arguments.TypeOf(pointer).stride != type.stride) {
    return {};
  }
  ElementRange rest = RestOf(arguments, range, target);
  // An end is often also the start of whatever lies next in memory.
  const bool is_unsure = rest.length == 0 || rest.may_go_on;
  if (rest.first == 0 || (rest.length == 0 && rest.may_go_on) ||
      (is_unsure && arguments.IsNearerToAnother(target, range))) {
    return {};
  }
  const bool is_output = IsOutputText(arguments, range);
  const bool is_finished = slot.name == 0 && (pointer.flags & abi::kWritesNul) != 0;
  if (rest.length == 0 || (is_output && !is_finished)) {
    return {.first = target, .tag = abi::Tag::kNotFollowed};
  }
  if (type.kind != abi::TypeKind::kCString || rest.may_go_on) return {};
  rest.stops_at_nul |= is_output;
  return rest;
}

}  // namespace

ElementRange ElementRangeAt(MemoryReader& memory, const abi::Frame& frame, const abi::Slot& slot,
                            uint64_t target) {
  const Arguments arguments(memory, frame);
  const int own = arguments.IndexOf(slot);
  for (const abi::Range& range : arguments.ranges()) {
    if (own == range.pointer) return OfOwnRange(arguments, range, target);
    if (own == range.bound && range.kind == RangeKind::kEnd) {
      return {.first = target, .tag = abi::Tag::kNotFollowed};
    }
    if (own >= 0) continue;
    if (const ElementRange rest = InsideRange(arguments, range, slot, target); rest.first != 0) {
      return rest;
    }
  }
  return {};
}

}  // namespace sensorium::rt
