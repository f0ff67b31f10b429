#include "tools/cmake-sensorium/support/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "query/base/colour.h"
#include "query/base/files.h"

namespace sensorium {
namespace {

constexpr std::string_view kPrefix = "sensorium: ";
constexpr std::string_view kEraseLine = "\r\x1b[K";

// The converter may report its progress from any thread.
std::mutex console_mutex;
bool progress_shown = false;

bool OnTerminal() {
  static const bool on_terminal = IsCapableTerminal(STDERR_FILENO);
  return on_terminal;
}

std::string WithLabelPainted(std::string_view message) {
  for (const auto& [label, colour] : {std::pair{"error:", Colour::kRed},
                                      {"failed:", Colour::kRed},
                                      {"warning:", Colour::kYellow},
                                      {"next:", Colour::kCyan}}) {
    if (!message.starts_with(label) || !WantsColour(STDERR_FILENO)) continue;
    return Painted(colour, label).append(message.substr(std::strlen(label)));
  }
  return std::string(message);
}

}  // namespace

void Say(std::string_view message) {
  ClearProgress();
  WriteAll(STDERR_FILENO, std::string(kPrefix).append(WithLabelPainted(message)).append("\n"));
}

int ReportFailure(const absl::Status& status) {
  Say((absl::IsCancelled(status) ? "" : "error: ") + std::string(status.message()));
  return kDriverFailure;
}

void ShowProgress(std::string_view activity) {
  if (!OnTerminal()) return;
  const std::scoped_lock lock(console_mutex);
  WriteAll(STDERR_FILENO, std::string(kEraseLine).append(kPrefix).append(activity));
  progress_shown = true;
}

void ClearProgress() {
  const std::scoped_lock lock(console_mutex);
  if (std::exchange(progress_shown, false)) WriteAll(STDERR_FILENO, kEraseLine);
}

void StartFreshLine() {
  winsize size = {};
  if (!OnTerminal() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return;
  // A line's worth of spaces wraps only if the cursor was not in the first column.
  WriteAll(STDERR_FILENO, std::string(size.ws_col, ' ').append(size.ws_col == 0 ? "\n" : "\r"));
}

}  // namespace sensorium
