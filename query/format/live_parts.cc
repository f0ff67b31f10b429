#include "query/format/live_parts.h"

#include <filesystem>
#include <vector>

#include "query/format/answer_text.h"

namespace sensorium::query {

std::string ProcessStateText(const ProcessState& process_state) {
  using State = ProcessState::State;
  const Process& process = process_state.process;
  if (process_state.state == State::kRunning) return "running";
  if (process_state.state == State::kReplaced) return "replaced by exec";
  if (process.ctest_verdict == "timeout") return "killed at ctest's timeout";
  const bool has_signal = process.exit_signal || process.signal_name;
  if (has_signal || process.exit_status) return (has_signal ? "" : "exit ") + ExitAndBasis(process);
  const auto [code, signal] = process.own_ending();
  if (signal) return absl::StrCat("signal ", *signal, " by its own account (unwitnessed)");
  if (code) return absl::StrCat("exit ", *code, " by its own account (unwitnessed)");
  return process_state.state == State::kCutShort ? "no ending was recorded" : "exit unwitnessed";
}

std::string ShortCommand(const ProcessState& process_state) {
  constexpr size_t kLongestCommand = 160;
  std::vector<std::string> argv = process_state.process.argv;
  if (argv.empty()) return "?";
  argv.front() = std::filesystem::path(argv.front()).filename();
  return text::Clipped(text::ShellCommand(argv), kLongestCommand);
}

}  // namespace sensorium::query
