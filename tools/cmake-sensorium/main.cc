// cmake-sensorium: builds a CMake project with probes and records what its programs do.
#include <csignal>
#include <iostream>

#include "tools/cmake-sensorium/commands/flags_command.h"
#include "tools/cmake-sensorium/commands/leftover_commands.h"
#include "tools/cmake-sensorium/commands/live_commands.h"
#include "tools/cmake-sensorium/commands/options.h"
#include "tools/cmake-sensorium/commands/record_commands.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

void PrepareSignals() {
  // Output piped into `head` must not cost the traces. Unlike SIG_IGN, a handler is not inherited.
  if (std::signal(SIGPIPE, [](int /*signal*/) {}) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

int Main(const Arguments& arguments) {
  const auto parsed = ParseCommandLine(arguments);
  if (!parsed.ok()) return ReportFailure(parsed.status());
  const Options* options = std::get_if<Options>(&*parsed);
  if (options == nullptr) {
    std::cout << std::get_if<TextToPrint>(&*parsed)->text;
    return 0;
  }
  if (options->subcommand == Subcommand::kFlags) return FlagsCommand(*options);
  PrepareSignals();
  if (options->subcommand == Subcommand::kConvert) return ConvertCommand(*options);
  if (options->subcommand == Subcommand::kClean) return CleanCommand(*options);
  if (options->subcommand == Subcommand::kSnapshot) return SnapshotCommand(*options);
  if (options->subcommand == Subcommand::kLook) return LookCommand(*options);
  if (options->subcommand == Subcommand::kExec) return ExecCommand(*options);
  return RecordCommand(*options);
}

}  // namespace
}  // namespace sensorium::driver

int main(int argc, char** argv) { return sensorium::driver::Main({argv + 1, argv + argc}); }
