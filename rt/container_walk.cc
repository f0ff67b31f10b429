#include "rt/container_walk.h"

namespace sensorium::rt {

using abi::TypeKind;

namespace {

constexpr int kTallestTree = 96;
constexpr uint64_t kLongestCountedList = 1024;

// A libstdc++ deque iterator.
struct GnuDequePlace {
  uint64_t element;
  uint64_t block;
  uint64_t block_end;
  uint64_t block_slot;
};

}  // namespace

bool ReadStart(MemoryReader& memory, const abi::Type& type, uint64_t address, uint64_t& first) {
  if (type.start == abi::Start::kInPlace || type.kind == TypeKind::kArray) {
    first = address + type.first_at;
    return true;
  }
  if (type.start == abi::Start::kBeginIndex) {
    if (!memory.Number(address + type.next_at, type.extent_size, first)) return false;
    first = address + type.first_at + first * type.stride;
    return true;
  }
  if (!memory.Word(address + type.first_at, first)) return false;
  if (type.start == abi::Start::kOffset) first += address;
  return true;
}

bool ReadLength(MemoryReader& memory, const abi::Type& type, uint64_t address, uint64_t first,
                uint64_t& length) {
  switch (type.extent) {
    case abi::Extent::kFixed:
      length = type.count;
      return true;
    case abi::Extent::kCounted:
      return memory.Number(address + type.extent_at, type.extent_size, length);
    case abi::Extent::kEndPointer:
      if (!memory.Word(address + type.extent_at, length) || length < first) return false;
      length = (length - first) / type.stride;
      return true;
    case abi::Extent::kUnknown:
      length = abi::kUnknownLength;
      return true;
    case abi::Extent::kBeforeData:
      return memory.Number(first + type.extent_at, type.extent_size, length);
    case abi::Extent::kScaled:
      return memory.Number(address + type.extent_at, type.extent_size, length) &&
             !__builtin_mul_overflow(length, type.count, &length);
    case abi::Extent::kProduct:
    case abi::Extent::kEndIndex: {
      uint64_t other = 0;
      if (!memory.Number(address + type.extent_at, type.extent_size, length) ||
          !memory.Number(address + type.next_at, type.extent_size, other)) {
        return false;
      }
      return type.extent == abi::Extent::kProduct ? !__builtin_mul_overflow(length, other, &length)
                                                  : !__builtin_sub_overflow(length, other, &length);
    }
  }
  return false;
}

bool ContainerWalk::Start() {
  if (type_.kind == TypeKind::kGnuDeque) return StartGnuDeque();
  if (!ReadStart(memory_, type_, address_, first_)) return false;
  if (type_.kind == TypeKind::kLibcxxDeque && !memory_.Word(address_ + type_.next_at, skipped_)) {
    return false;
  }
  if (!ReadLength(memory_, type_, address_, first_, length_)) return false;
  if (type_.extent == abi::Extent::kUnknown) CountLinks();
  return type_.kind != TypeKind::kBits || StartBits();
}

// libstdc++ ends a vector<bool> with a pointer to a word and the bits used in that word.
bool ContainerWalk::StartBits() {
  if (type_.extent != abi::Extent::kEndPointer) return true;
  uint64_t last_bits = 0;
  if (!memory_.Number(address_ + type_.extent_at + 8, sizeof(uint32_t), last_bits)) return false;
  length_ = length_ * 64 + last_bits;
  return true;
}

bool ContainerWalk::StartGnuDeque() {
  GnuDequePlace places[2];
  if (!memory_.Readable(address_ + type_.first_at, sizeof places)) return false;
  Copy(places, Pointer<void>(address_ + type_.first_at), sizeof places);
  const auto& [start, finish] = places;
  first_ = start.block_slot;
  skipped_ = (start.element - start.block) / type_.stride;
  length_ = (finish.block_slot - start.block_slot) / 8 * type_.count +
            (finish.element - finish.block) / type_.stride - skipped_;
  return true;
}

void ContainerWalk::CountLinks() {
  uint64_t node = first_;
  for (uint64_t count = 0; count <= kLongestCountedList; ++count) {
    if (node == 0) length_ = count;
    if (node == 0 || !memory_.Word(node + type_.next_at, node)) return;
  }
}

uint64_t ContainerWalk::Next() {
  const bool from_back = (type_.flags & abi::kFromBack) != 0;
  const uint64_t index = from_back ? length_ - 1 - taken_ : taken_;
  const bool first = taken_++ == 0;
  switch (type_.kind) {
    case TypeKind::kBits:
      return first_;
    case TypeKind::kLinked:
    case TypeKind::kTree:
      if (!first) {
        first_ = type_.kind == TypeKind::kTree ? Successor(first_) : Link(first_ + type_.next_at);
      }
      return first_ == 0 ? 0 : first_ + type_.value_at;
    case TypeKind::kGnuDeque:
    case TypeKind::kLibcxxDeque: {
      const uint64_t block = Link(first_ + (skipped_ + index) / type_.count * 8);
      return block == 0 ? 0 : block + (skipped_ + index) % type_.count * type_.stride;
    }
    default:
      return first_ + index * type_.stride;
  }
}

uint64_t ContainerWalk::Successor(uint64_t node) {
  uint64_t below = Link(node + type_.right_at);
  const bool descend = below != 0;
  for (int step = 0; step < kTallestTree && node != 0; ++step) {
    if (descend) {
      node = below;
      below = Link(node + type_.next_at);
      if (below == 0) return node;
    } else {
      below = node;
      node = Link(node + type_.parent_at) & ~uint64_t{3};  // Qt keeps the colour there.
      if (Link(node + type_.next_at) == below) return node;
    }
  }
  return 0;
}

uint64_t ContainerWalk::Link(uint64_t address) {
  uint64_t link = 0;
  return memory_.Word(address, link) ? link : 0;
}

}  // namespace sensorium::rt
