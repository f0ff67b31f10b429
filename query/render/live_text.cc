#include "query/render/live_text.h"

#include <filesystem>
#include <vector>

#include "query/analysis/live/standing.h"
#include "query/render/page.h"

namespace sensorium::render {

std::string StandingText(const query::Standing& standing) {
  using State = query::Standing::State;
  const query::Process& process = standing.process;
  if (standing.state == State::kRunning) return "running";
  if (standing.state == State::kReplaced) return "replaced by exec";
  if (process.test_verdict == "timeout") return "killed at ctest's timeout";
  const bool has_signal = process.exit_signal || process.signal_name;
  if (has_signal || process.exit_status) return (has_signal ? "" : "exit ") + ExitAndBasis(process);
  if (standing.own_exit_signal)
    return absl::StrCat("signal ", *standing.own_exit_signal, " by its own account (unwitnessed)");
  if (standing.own_exit_status)
    return absl::StrCat("exit ", *standing.own_exit_status, " by its own account (unwitnessed)");
  return standing.state == State::kCutShort ? "no ending was recorded" : "exit unwitnessed";
}

std::string ShortCommand(const query::Standing& standing) {
  constexpr size_t kLongestCommand = 160;
  std::vector<std::string> argv = standing.process.argv;
  if (argv.empty()) return "?";
  argv.front() = std::filesystem::path(argv.front()).filename();
  return text::Clipped(text::ShellCommand(argv), kLongestCommand);
}

}  // namespace sensorium::render
