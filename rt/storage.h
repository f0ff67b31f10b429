// Records and small objects in the spool's pages.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "rt/abi/retention.h"
#include "rt/abi/spool.h"

namespace sensorium::rt {

struct Bytes {
  const void* data;
  size_t size;
};

template <typename T>
Bytes BytesOf(const T& value) {
  return {&value, sizeof value};
}
// With its NUL.
Bytes TextOf(const char* text);
// At most `limit` bytes, without a NUL; follow it with kEndOfText.
Bytes ClippedTextOf(const char* text, size_t limit);
inline constexpr Bytes kEndOfText = {"", 1};

// Adds the whole record or nothing. A stream belongs to one thread.
bool Append(abi::Stream& stream, abi::Claim claim, abi::RecordKind kind,
            std::initializer_list<Bytes> parts);

// For a stream that holds only these.
bool AppendWord(abi::Stream& stream, abi::Claim claim, uint32_t word);

// Gives its pages back, and leaves it empty.
void Clear(abi::Stream& stream);

// Zeroed memory for one thread, all given back together.
class Arena {
 public:
  template <typename T>
  T* New() {
    return static_cast<T*>(Allocate(sizeof(T)));
  }
  void Release();

 private:
  void* Allocate(size_t size);

  abi::Page* pages_;
  size_t used_;
};

// Zeroed memory that lasts as long as the spool, for any thread.
void* AllocateLasting(size_t size);
template <typename T>
T* NewLasting() {
  return static_cast<T*>(AllocateLasting(sizeof(T)));
}
void ForgetLasting();

}  // namespace sensorium::rt
