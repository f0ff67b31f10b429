// What the driver itself says. All of it goes to stderr: stdout belongs to the recorded program.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "query/base/programs.h"

namespace sensorium {

// One of the driver's own failures: it says what went wrong and what to do about it.
inline absl::Status Problem(std::string_view cause, std::string_view remedy) {
  return absl::FailedPreconditionError(std::string(cause).append("\n  ").append(remedy));
}

// Prints "sensorium: <message>" on a line of its own.
void Say(std::string_view message);

// Says what went wrong, and returns the exit status for that.
int ReportFailure(const absl::Status& status);

// On a terminal, shows one line that the next call replaces. Elsewhere it does nothing.
void ShowProgress(std::string_view activity);
void ClearProgress();

// On a terminal, moves below a line that a program left unfinished, which progress would erase.
void StartFreshLine();

}  // namespace sensorium
