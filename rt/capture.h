// Copies a value's bytes by its plan. Nothing is decoded here, and no code of the program runs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rt/abi/plan.h"
#include "rt/abi/spool.h"
#include "rt/memory_reader.h"
#include "rt/ranges.h"

namespace sensorium::rt {

// No capture is longer: past kCaptureBytes come one more key and value, and the closing tags.
inline constexpr size_t kLongestCapture = abi::kCaptureBytes + 2048;

class Capturer {
 public:
  // Of values in this frame.
  Capturer(MemoryReader& memory, const abi::Frame& frame, char* out);

  // Each adds one capture. `word` is as the probe was given it.
  void Capture(const abi::Slot& slot, uint64_t word, uint32_t hops);
  // With so many of the bytes that lie there, by which to tell later what has been written.
  void Uninitialised(uint64_t address, uint32_t bytes = 0);
  void Unreadable();

  char* end() const { return out_; }

 private:
  struct Budget {
    uint16_t depth;
    uint16_t wrappers;
    uint32_t hops;
  };

  void Outermost(const abi::Slot& slot, uint64_t address, Budget budget);
  void Value(abi::TableRef ref, uint64_t address, Budget budget);
  void Scalar(const abi::Type& type, uint64_t address);
  void Pointee(const abi::Type& type, uint64_t address, Budget budget);
  void Polymorphic(const abi::Type& pointer, uint64_t address, Budget budget);
  bool FieldRange(const abi::Type& pointer, uint64_t address, Budget budget);
  void Range(const abi::Type& pointer, ElementRange element_range, Budget budget);
  void TextRange(ElementRange element_range, uint32_t stride);
  void Wrapper(const abi::Type& type, uint64_t address, Budget budget);
  void Choice(const abi::Type& type, uint64_t address, Budget budget);
  void Record(const abi::Type& type, uint64_t address, Budget budget);
  void Union(const abi::Type& type, uint64_t address, Budget budget);
  void Field(const abi::Member& field, uint64_t address, Budget budget);
  void ErrorCode(const abi::Type& type, uint64_t address);
  void Status(const abi::Type& type, uint64_t address, Budget budget);
  void Container(const abi::Type& type, uint64_t address, Budget budget);
  void Text(const abi::Type& type, uint64_t address);
  void CharArray(const abi::Type& type, uint64_t address);
  void BoundedText(uint64_t data, uint64_t most, uint32_t stride);
  bool EndsAtNul(uint64_t data, uint64_t length, uint32_t stride);
  void NoteIfElsewhere(const abi::Type& type, uint64_t address, uint64_t first_element);
  void CountedText(uint64_t data, uint64_t length, uint32_t stride);
  void TerminatedText(uint64_t data, uint64_t most, uint32_t stride);
  bool CopyIn(uint64_t address, size_t size);

  template <typename T>
  void Put(T value) {
    __builtin_memcpy(out_, &value, sizeof value);
    out_ += sizeof value;
  }
  const abi::Type& TypeAt(abi::TableRef ref) const {
    return *reinterpret_cast<const abi::Type*>(table_ + ref);
  }
  const abi::Member* MembersOf(const abi::Type& type) const {
    return reinterpret_cast<const abi::Member*>(table_ + type.members);
  }
  bool Full() const { return out_ >= limit_; }

  MemoryReader& memory_;
  const abi::Frame& frame_;
  const char* table_;  // The frame's own, but inside a derived class from another module.
  char* out_;
  const char* limit_ = nullptr;
};

}  // namespace sensorium::rt
