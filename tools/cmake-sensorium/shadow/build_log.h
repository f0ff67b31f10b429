// Reading the output of CMake, Make and Ninja.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "query/base/process.h"

namespace sensorium::driver {

// "12/80" or "15%", from a line that starts with such a mark.
std::optional<std::string> BuildProgress(std::string_view line);

// A screenful from the first error on, or the end of the log if no line looks like an error.
std::string FailureExcerpt(const std::string& log);
// The last lines, where a test sums up.
std::string EndOfLog(const std::string& log);

// Whether a compile or a link failed.
bool HasClangError(const std::string& log);

struct LoggedStep {
  std::string activity;  // Such as "building".
  fs::path log;
  std::function<std::string(const std::string& log)> remedy;
  std::function<void(const WaitStatus&)> on_end = nullptr;
};

// Runs a long step with its output in a log, which is shown only if the step fails. The status is
// kCancelled if the driver was interrupted, and kAborted if the step alone was killed.
absl::Status RunLogged(Command command, const LoggedStep& step);

}  // namespace sensorium::driver
