// Reaches libc's own version of a function that the runtime stands in for.
#ifndef RT_LIBC_FUNCTIONS_H_
#define RT_LIBC_FUNCTIONS_H_

#include <dlfcn.h>

// Defines Libc_<name>(), which returns that function. Its first call must not follow a fork or be
// in a signal handler. NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef SENSORIUM_STATIC
#define SENSORIUM_LIBC(name)                                      \
  extern "C" decltype(name) Real_##name __asm__("__real_" #name); \
  static decltype(&name) Libc_##name() { return Real_##name; }
#else
#define SENSORIUM_LIBC(name)                                                       \
  static decltype(&name) Libc_##name() {                                           \
    static void* found;                                                            \
    if (found == nullptr) found = dlsym(RTLD_NEXT, #name);                         \
    if (found == nullptr) found = dlsym(RTLD_DEFAULT, #name); /* libc is first. */ \
    return reinterpret_cast<decltype(&name)>(found);                               \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif  // RT_LIBC_FUNCTIONS_H_
