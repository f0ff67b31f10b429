// What a pointer in a frame points at, where the frame's arguments give a length or an end.
#pragma once

#include <cstdint>

#include "rt/abi/plan.h"
#include "rt/abi/spool.h"
#include "rt/memory_reader.h"

namespace sensorium::rt {

// Longer than any address space: such a length is corrupt.
inline constexpr uint64_t kImpossibleLength = uint64_t{1} << arch::kUserAddressBits;

// For a number of `size` bytes. A negative one often stands for "up to the NUL".
inline bool IsPossibleLength(uint64_t length, uint32_t size) {
  return length < (size == sizeof(int32_t) ? uint64_t{1} << 31 : kImpossibleLength);
}

// Only the plans of such pointers have a stride.
inline bool IsRawPointer(const abi::Type& type) {
  return type.stride != 0 &&
         (type.kind == abi::TypeKind::kPointer || type.kind == abi::TypeKind::kCString ||
          type.kind == abi::TypeKind::kAddress);
}

struct ElementRange {
  uint64_t first = 0;  // 0 if there is none.
  uint64_t length = 0;
  bool stops_at_nul = false;
  bool may_go_on = false;
  bool is_guessed = false;
  abi::Tag tag = abi::Tag::kRange;  // Or kOutput, or kNotFollowed if nothing may be read there.
};

// `slot` is an argument, a variable or the result of the frame, and holds the pointer `target`.
ElementRange ElementRangeAt(MemoryReader& memory, const abi::Frame& frame, const abi::Slot& slot,
                            uint64_t target);

}  // namespace sensorium::rt
