// Finds a standard container's length and its first elements from its layout. Every walk is
// bounded, so a cycle or a wild link costs little.
#pragma once

#include <cstdint>

#include "rt/abi/plan.h"
#include "rt/memory_reader.h"

namespace sensorium::rt {

// Where the elements of the text or span at `address` start, by the type's Start.
bool ReadStart(MemoryReader& memory, const abi::Type& type, uint64_t address, uint64_t& first);
// The length of the object at `address`, whose elements start at `first`, by the type's Extent.
bool ReadLength(MemoryReader& memory, const abi::Type& type, uint64_t address, uint64_t first,
                uint64_t& length);

class ContainerWalk {
 public:
  ContainerWalk(MemoryReader& memory, const abi::Type& type, uint64_t address)
      : memory_(memory), type_(type), address_(address) {}

  // False if the container itself cannot be read.
  bool Start();
  uint64_t length() const { return length_; }
  // The next element's address, which may be unreadable.
  uint64_t Next();

 private:
  bool StartBits();
  bool StartGnuDeque();
  void CountLinks();
  uint64_t Successor(uint64_t node);
  // 0 if it is unreadable.
  uint64_t Link(uint64_t address);

  MemoryReader& memory_;
  const abi::Type& type_;
  uint64_t address_;
  uint64_t first_ = 0;  // The first element, the present node, or a deque's list of blocks.
  uint64_t length_ = 0;
  uint64_t skipped_ = 0;  // Places in a deque's blocks before its first element.
  uint64_t taken_ = 0;
};

}  // namespace sensorium::rt
