// Passing an error up to the caller.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns the status from the enclosing function, unless it is OK.
#define SENSORIUM_TRY(...)                                                      \
  do {                                                                          \
    if (absl::Status failure_ = (__VA_ARGS__); !failure_.ok()) return failure_; \
  } while (false)

// `SENSORIUM_ASSIGN(const int port, ParsePort(text));` returns the error of a StatusOr, or else
// assigns its value. It is several statements, so that it can declare the variable.
#define SENSORIUM_ASSIGN(variable, ...) \
  SENSORIUM_ASSIGN_THROUGH(SENSORIUM_NUMBERED(result_, __COUNTER__), variable, __VA_ARGS__)

#define SENSORIUM_ASSIGN_THROUGH(result, variable, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!(result).ok()) return (result).status();         \
  variable = *std::move(result)  // NOLINT(bugprone-macro-parentheses): it may be a declaration.
#define SENSORIUM_NUMBERED(name, number) SENSORIUM_JOINED(name, number)
#define SENSORIUM_JOINED(name, number) name##number
