// Each launcher adds its directory to an index as it starts, and ctest prints a line with the
// test's name when it has judged it. The two are matched by name. Tests may share a name, so the
// verdict goes to a launch of that name that has ended, which its free lock shows. Launches that
// got no line are judged at the end, by ctest's list of failed tests.
#include "tools/cmake-sensorium/run/verdicts.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "re2/re2.h"
#include "tools/cmake-sensorium/launcher/launch.h"
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::driver {

std::optional<TestResult> ParseResultLine(std::string_view line) {
  // A repeated test has no "2/5", and most signals are named in front of the stars.
  static const RE2 kResult(R"(^ *(?:\d+/\d+ +)?Test +#\d+: (.*?) \.{3,}(?:   |[\w ]*\*\*\*))"
                           R"((Passed|Failed|Timeout|Skipped|Exception|Not Run)\b)",
                           RE2::Latin1);
  TestResult result;
  std::string word;
  if (!RE2::PartialMatch(line, kResult, &result.name, &word)) return std::nullopt;
  result.verdict = word == "Passed"    ? "passed"
                   : word == "Timeout" ? "timeout"
                   : word == "Skipped" ? "skipped"
                                       : "failed";
  result.could_not_start =
      word == "Not Run" && line.find("Not Run (Disabled)") == std::string_view::npos;
  return result;
}

VerdictFiler::VerdictFiler(fs::path invocation_dir, const fs::path& index, OnFiled on_filed)
    : invocation_dir_(std::move(invocation_dir)),
      index_(open(index.c_str(), O_RDONLY | O_CLOEXEC)),
      on_filed_(std::move(on_filed)) {}

void VerdictFiler::ReadNewLaunches() {
  const auto add = [this](std::string_view name) {
    const absl::StatusOr<convert::LaunchRecord> record =
        convert::LoadLaunch(invocation_dir_ / name);
    if (record.ok()) waiting_.emplace(record->test_name, invocation_dir_ / name);
  };
  std::array<char, 4096> buffer;
  for (ssize_t count = 0; (count = read(index_.get(), buffer.data(), buffer.size())) > 0;) {
    index_lines_.Feed({buffer.data(), static_cast<size_t>(count)}, add);
  }
}

void VerdictFiler::File(const TestResult& result) {
  ReadNewLaunches();
  if (result.could_not_start && !waiting_.contains(result.name))
    convert::SaveUnstartedTest(invocation_dir_, result.name, SecondsSinceEpoch()).IgnoreError();
  for (auto [it, end] = waiting_.equal_range(result.name); it != end; ++it) {
    const fs::path directory = it->second;
    // Tests in different directories can share a name, and this may be one that is still running.
    // A launch that timed out can hold its lock for a moment more, until the kill takes effect.
    const bool is_only_one = waiting_.count(result.name) == 1;
    if (!(is_only_one && result.verdict == "timeout") && !TryLockDirectory(directory).valid())
      continue;
    waiting_.erase(it);
    ++filed_;
    if (LacksSelectedCase(directory)) ++lacking_case_;
    absl::StatusOr<convert::LaunchRecord> record = convert::LoadLaunch(directory);
    if (!record.ok()) return;
    record->verdict = result.verdict;
    record->verdict_ts = SecondsSinceEpoch();
    if (convert::SaveLaunch(directory, *record).ok()) on_filed_(directory);
    return;
  }
}

void VerdictFiler::FileRest(const std::set<std::string>& failed) {
  ReadNewLaunches();
  for (const auto& [name, directory] : std::multimap(waiting_)) {
    File({name, failed.contains(name)          ? "failed"
                : LacksSelectedCase(directory) ? "skipped"
                                               : "passed"});
  }
}

}  // namespace sensorium::driver
