// Reaches libc's own version of a function, past the runtime's stand-in and past a test's fake.
#pragma once

#include <dlfcn.h>

// Each defines Libc_<name>(), which returns that function. Its first call must not follow a fork
// or be in a signal handler. The first is for a function that the runtime stands in for, and the
// second for any other. NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef SENSORIUM_STATIC
#define SENSORIUM_LIBC(name)                                      \
  extern "C" decltype(name) Real_##name __asm__("__real_" #name); \
  [[maybe_unused]] static decltype(&name) Libc_##name() { return Real_##name; }
#define SENSORIUM_UNFAKED(name) \
  [[maybe_unused]] static decltype(&name) Libc_##name() { return name; }
#else
#define SENSORIUM_LIBC(name)                                          \
  [[maybe_unused]] static decltype(&name) Libc_##name() {             \
    static void* found;                                               \
    if (found == nullptr) found = ::sensorium::rt::FindInLibc(#name); \
    return reinterpret_cast<decltype(&name)>(found);                  \
  }
#define SENSORIUM_UNFAKED(name) SENSORIUM_LIBC(name)

namespace sensorium::rt {

// Tests of plugin loaders fake dlsym too.
inline void* FindSymbol(void* where, const char* name) {
  void* real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  void* found = (real != nullptr ? reinterpret_cast<decltype(&dlsym)>(real) : dlsym)(where, name);
  __asm__ volatile("");  // No tail call: dlsym goes by who calls it.
  return found;
}

inline void* FindInLibc(const char* name) {
  void* found = FindSymbol(RTLD_NEXT, name);
  return found != nullptr ? found : FindSymbol(RTLD_DEFAULT, name);  // libc is first.
}

}  // namespace sensorium::rt
#endif
// NOLINTEND(bugprone-macro-parentheses)
