// What listeners need that they cannot take from libc, where a test's mock may stand. Their calls
// about cases are in probes.h, and clang-plugin/listeners/runtime.h declares both for them.
#pragma once

#include <cstdarg>
#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): these names must not collide with a program's.
#pragma GCC visibility push(default)
extern "C" {

// For a listener made of hooks, which has nothing to register: says that a framework will report
// this process's cases. False if nothing is recorded.
int __sensorium_listen();

// A failed check at the line that the innermost traced function has reached.
void __sensorium_case_fail_here(const char* text);

// From now on `watcher` is called before a longjmp to `buffer`, unless that leaves a fault's
// handler. Null stands for the buffer that this thread last gave to setjmp.
void __sensorium_watch_jump(const void* buffer, void (*watcher)());

// Zeroed and never freed, or null. Only one thread at a time may ask.
void* __sensorium_allocate(size_t size);

int __sensorium_is_same_text(const char* left, const char* right);
// As snprintf and vsnprintf.
void __sensorium_format(char* to, size_t size, const char* format, ...);
void __sensorium_format_list(char* to, size_t size, const char* format, va_list arguments);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
