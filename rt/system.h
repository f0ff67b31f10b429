// What the runtime uses in place of libc. A libc call could set errno, be a cancellation point, be
// replaced by the program or be intercepted by a sanitizer; these cannot.
#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "rt/arch/x86_64.h"

namespace sensorium::rt {

using arch::Syscall;
using arch::Ticks;
using arch::Zero;

// For a function that stands in for libc's.
inline int AsLibcResult(long result) {
  if (result < 0) errno = static_cast<int>(-result);
  return result < 0 ? -1 : static_cast<int>(result);
}

template <typename T>
inline T* Pointer(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline uint64_t Address(const volatile void* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

// Returns null on failure.
inline void* Map(void* at, size_t size, int flags, long file = -1) {
  const long result = Syscall(SYS_mmap, at, size, PROT_READ | PROT_WRITE, flags, file, 0);
  return result < 0 ? nullptr : Pointer<void>(result);
}
inline void* MapPrivate(size_t size) {
  return Map(nullptr, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
}

// In blocks of a fixed size, the last of which overlaps the one before.
template <size_t kBlock = 16>
inline void Copy(void* to, const void* from, size_t size) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  if (size >= kBlock) {
    for (size_t done = 0; done + kBlock < size; done += kBlock) {
      __builtin_memcpy(target + done, source + done, kBlock);
    }
    __builtin_memcpy(target + size - kBlock, source + size - kBlock, kBlock);
  } else if constexpr (kBlock > 1) {
    Copy<kBlock / 2>(to, from, size);
  }
}

inline size_t Length(const char* text, size_t limit = SIZE_MAX) {
  size_t length = 0;
  while (length < limit && text[length] != '\0') ++length;
  return length;
}

inline char* AppendText(char* to, const char* text) {
  Copy(to, text, Length(text) + 1);
  return to + Length(text);
}

inline char* AppendNumber(char* to, uint64_t number) {
  if (number >= 10) to = AppendNumber(to, number / 10);
  *to = static_cast<char>('0' + number % 10);
  return to + 1;
}

// Returns what follows `prefix` in `text`, or null if it does not start so.
inline const char* After(const char* text, const char* prefix) {
  while (*prefix != '\0') {
    if (*text++ != *prefix++) return nullptr;
  }
  return text;
}

inline bool Equal(const char* left, const char* right) {
  const char* rest = After(left, right);
  return rest != nullptr && *rest == '\0';
}

// 0 if there is no such clock.
inline uint64_t Nanoseconds(clockid_t clock) {
  timespec now{};
  Syscall(SYS_clock_gettime, clock, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

// Keeps stores in program order, for a signal handler or a reader after SIGKILL.
inline void InOrder() { std::atomic_signal_fence(std::memory_order_seq_cst); }

// Two words in one store, so that neither is seen without the other. `to` is aligned for both.
inline void StorePair(void* to, uint64_t first, uint64_t second) {
  using Pair = uint64_t __attribute__((vector_size(16)));
  *static_cast<volatile Pair*>(to) = Pair{first, second};
}

template <typename T>
inline std::atomic_ref<T> Atomic(T& value) {
  return std::atomic_ref<T>(value);
}

// Puts `item` at the head of a list that other threads also add to.
template <typename T>
inline void Publish(T*& head, T* item, T* T::* link) {
  item->*link = Atomic(head).load();
  while (!Atomic(head).compare_exchange_weak(item->*link, item)) {
  }
}

}  // namespace sensorium::rt

// The name under which a function stands in for libc's: by interposition, or by the linker's
// --wrap.
#ifdef SENSORIUM_STATIC
#define SENSORIUM_REPLACES(name) __asm__("__wrap_" #name) __attribute__((visibility("default")))
#else
#define SENSORIUM_REPLACES(name) __asm__(#name) __attribute__((visibility("default")))
#endif
