#include "tools/cmake-sensorium/shadow/build_log.h"

#include <fcntl.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

std::vector<std::string> TellingLines(const std::string& log) {
  std::vector<std::string> lines = absl::StrSplit(log, '\n', absl::SkipWhitespace());
  std::erase_if(lines, [](const std::string& line) {
    return BuildProgress(line) || line.starts_with("-- ");
  });
  return lines;
}

std::string Quoted(const std::vector<std::string>& lines, size_t first, size_t count) {
  constexpr size_t kMaxLineBytes = 400;
  std::string excerpt;
  for (size_t i = first; i < std::min(lines.size(), first + count); ++i) {
    absl::StrAppend(&excerpt, "\n  | ", lines[i].substr(0, kMaxLineBytes),
                    lines[i].size() > kMaxLineBytes ? "..." : "");
  }
  return excerpt;
}

}  // namespace

std::optional<std::string> BuildProgress(std::string_view line) {
  static const RE2 kMark(R"(^\[ *(\d+/\d+|\d+%)\])");
  std::string progress;
  if (!RE2::PartialMatch(line, kMark, &progress)) return std::nullopt;
  return progress;
}

// A test's own output may have `error:` in it, but not the lines with which Clang gives up.
bool HasClangError(const std::string& log) {
  static const RE2 kGivingUp(R"((?m)\d errors? generated\b|clang[\w+.-]*: \S*error: )",
                             RE2::Latin1);
  return RE2::PartialMatch(log, kGivingUp);
}

std::string FailureExcerpt(const std::string& log) {
  constexpr size_t kMaxLines = 40;
  // Make names a failed step after its output, so that line alone is not the place to start.
  constexpr size_t kLinesBefore = 8;
  static const RE2 kError(R"(^(FAILED:|CMake Error)|error: |undefined reference|\*\*\* )",
                          RE2::Latin1);

  const std::vector<std::string> lines = TellingLines(log);
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return RE2::PartialMatch(line, kError); });
  const size_t anchor = error - lines.begin();
  const size_t first = anchor - std::min(anchor, error == lines.end() ? kMaxLines : kLinesBefore);
  return Quoted(lines, first, kMaxLines);
}

std::string EndOfLog(const std::string& log) {
  constexpr size_t kLastLines = 16;
  const std::vector<std::string> lines = TellingLines(log);
  return Quoted(lines, lines.size() - std::min(lines.size(), kLastLines), kLastLines);
}

absl::Status RunLogged(Command command, const LoggedStep& step) {
  const UniqueFd file(open(step.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  LineSplitter lines;
  command.interrupt_descendants = true;
  command.on_output = [&, also = command.on_output](std::string_view chunk) {
    if (also) also(chunk);
    WriteAll(file.get(), chunk);
    lines.Feed(chunk, [&step](std::string_view line) {
      if (const auto progress = BuildProgress(line)) ShowProgress(step.activity + " " + *progress);
    });
  };
  ShowProgress(step.activity);
  const absl::StatusOr<WaitStatus> status = RunCommand(command);
  ClearProgress();
  if (!status.ok()) return status.status();
  if (step.on_end) step.on_end(*status);
  if (InterruptSignal() != 0) return absl::CancelledError("interrupted while " + step.activity);
  if (status->ok()) return absl::OkStatus();
  const std::string log = ReadFile(step.log).value_or("");
  const absl::Status problem =
      Problem(absl::StrCat(step.activity, " the shadow tree failed:", FailureExcerpt(log)),
              absl::StrCat(step.remedy(log), " The whole log is ", step.log.string()));
  return status->signal != 0 ? absl::AbortedError(problem.message()) : problem;
}

}  // namespace sensorium::driver
