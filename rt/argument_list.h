// execl and its kin, in terms of the functions that take an array.
#pragma once

#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

namespace sensorium::rt {

// With `has_variables`, they follow the null that ends the arguments.
inline int ExecList(int (*exec)(const char*, char* const*, char* const*), const char* target,
                    const char* first, va_list rest, bool has_variables) {
  va_list counter;
  va_copy(counter, rest);
  size_t count = 1;
  for (const char* argument = first; argument != nullptr; argument = va_arg(counter, const char*)) {
    ++count;
  }
  va_end(counter);
  auto** arguments = static_cast<const char**>(alloca(count * sizeof(char*)));
  arguments[0] = first;
  for (size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, const char*);
  return exec(target, const_cast<char* const*>(arguments),
              has_variables ? va_arg(rest, char* const*) : environ);
}

}  // namespace sensorium::rt

#define SENSORIUM_EXEC_WITH_LIST(name, exec, has_variables)                               \
  int name(const char* target, const char* first, ...) {                                  \
    va_list rest;                                                                         \
    va_start(rest, first);                                                                \
    const int result = sensorium::rt::ExecList(exec, target, first, rest, has_variables); \
    va_end(rest);                                                                         \
    return result;                                                                        \
  }
