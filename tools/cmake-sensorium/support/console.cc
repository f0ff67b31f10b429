#include "tools/cmake-sensorium/support/console.h"

#include <unistd.h>

#include <mutex>
#include <string>
#include <utility>

#include "tools/cmake-sensorium/support/errors.h"
#include "tools/cmake-sensorium/support/files.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::driver {
namespace {

constexpr std::string_view kPrefix = "sensorium: ";
constexpr std::string_view kEraseLine = "\r\x1b[K";

// The converter may report its progress from any thread.
std::mutex console_mutex;
bool progress_shown = false;

}  // namespace

void Say(std::string_view message) {
  ClearProgress();
  WriteAll(STDERR_FILENO, std::string(kPrefix).append(message).append("\n"));
}

int ReportFailure(const absl::Status& status) {
  Say((absl::IsCancelled(status) ? "" : "error: ") + std::string(status.message()));
  return kDriverFailure;
}

void ShowProgress(std::string_view activity) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0 && GetEnvironment("TERM") != "dumb";
  if (!on_terminal) return;
  const std::scoped_lock lock(console_mutex);
  WriteAll(STDERR_FILENO, std::string(kEraseLine).append(kPrefix).append(activity));
  progress_shown = true;
}

void ClearProgress() {
  const std::scoped_lock lock(console_mutex);
  if (std::exchange(progress_shown, false)) WriteAll(STDERR_FILENO, kEraseLine);
}

}  // namespace sensorium::driver
