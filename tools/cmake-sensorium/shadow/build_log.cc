#include "tools/cmake-sensorium/shadow/build_log.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace sensorium::driver {

std::optional<std::string> BuildProgress(std::string_view line) {
  static const RE2 kMark(R"(^\[ *(\d+/\d+|\d+%)\])");
  std::string progress;
  if (!RE2::PartialMatch(line, kMark, &progress)) return std::nullopt;
  return progress;
}

std::string FailureExcerpt(const std::string& log) {
  constexpr size_t kMaxLines = 40;
  constexpr size_t kMaxLineBytes = 400;
  // Make names a failed step after its output, so that line alone is not the place to start.
  constexpr size_t kLinesBefore = 8;
  static const RE2 kError(R"(^(FAILED:|CMake Error)|error: |undefined reference|\*\*\* )",
                          RE2::Latin1);

  std::vector<std::string> lines = absl::StrSplit(log, '\n', absl::SkipWhitespace());
  std::erase_if(lines, [](const std::string& line) {
    return BuildProgress(line) || line.starts_with("-- ");
  });
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return RE2::PartialMatch(line, kError); });
  const size_t anchor = error - lines.begin();
  const size_t first = anchor - std::min(anchor, error == lines.end() ? kMaxLines : kLinesBefore);
  std::string excerpt;
  for (size_t i = first; i < std::min(lines.size(), first + kMaxLines); ++i) {
    absl::StrAppend(&excerpt, "\n  | ", lines[i].substr(0, kMaxLineBytes),
                    lines[i].size() > kMaxLineBytes ? "..." : "");
  }
  return excerpt;
}

}  // namespace sensorium::driver
