#include "tools/cmake-sensorium/run/ctest_files.h"

#include <map>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/status.h"
#include "re2/re2.h"

namespace sensorium::driver {
namespace {

constexpr char kForwardingNote[] = "# Written by cmake-sensorium.\n";
constexpr char kLogDirectory[] = "Testing/Temporary";

using NumberedTests = std::multimap<std::string, int>;

// A bracket argument, in which CMake interprets nothing.
std::string CMakeLiteral(const std::string& text) {
  std::string equals = "=";
  while (absl::StrContains(text + "]", absl::StrCat("]", equals, "]"))) equals += '=';
  return absl::StrCat("[", equals, "[", text, "]", equals, "]");
}

// A dashboard run adds its tag to the name. Empty if there is none.
fs::path LatestFailureLog(const fs::path& tree) {
  fs::path latest;
  for (const fs::path& file : ListDirectory(tree / kLogDirectory)) {
    if (file.filename().string().starts_with("LastTestsFailed") &&
        ModificationTime(file) > ModificationTime(latest)) {
      latest = file;
    }
  }
  return latest;
}

NumberedTests TestsIn(const std::string& text, const RE2& number_and_name) {
  NumberedTests tests;
  re2::StringPiece rest(text);
  int number = 0;
  for (std::string name; RE2::FindAndConsume(&rest, number_and_name, &number, &name);)
    tests.emplace(name, number);
  return tests;
}

NumberedTests FailuresIn(const fs::path& log) {
  static const RE2 kFailure(R"((?m)^(\d+):(.*)$)", RE2::Latin1);
  return TestsIn(ReadFile(log).value_or(""), kFailure);
}

}  // namespace

absl::Status ForwardCustomFiles(const Project& project) {
  for (const char* name : {"CTestCustom.cmake", "CTestCustom.ctest"}) {
    const fs::path file = project.shadow_dir / name;
    if (!ReadFile(file).value_or(kForwardingNote).starts_with(kForwardingNote)) continue;
    const fs::path users = project.build_dir / name;
    SENSORIUM_TRY(project.build_dir.empty() || !IsFile(users)
                      ? RemoveAll(file)
                      : UpdateFile(file, absl::StrCat(kForwardingNote, "include(",
                                                      CMakeLiteral(users), ")\n")));
  }
  return absl::OkStatus();
}

double DefaultTimeout(const fs::path& tree) {
  static const RE2 kTimeout(R"((?m)^TimeOut: *([\d.]+))", RE2::Latin1);
  std::optional<std::string> settings = ReadFile(tree / "CTestConfiguration.ini");
  if (!settings) settings = ReadFile(tree / "DartConfiguration.tcl");
  double seconds = 0;
  RE2::PartialMatch(settings.value_or(""), kTimeout, &seconds);
  return seconds;
}

std::set<std::string> LastFailedTests(const fs::path& tree) {
  std::set<std::string> names;
  for (const auto& [name, number] : FailuresIn(LatestFailureLog(tree))) names.insert(name);
  return names;
}

absl::Status AdoptLastFailures(const Project& project,
                               const std::function<std::string()>& list_tests) {
  static const RE2 kListed(R"((?m)^ +Test +#(\d+): (.*?)(?: \(Disabled\))?$)", RE2::Latin1);
  if (project.build_dir.empty()) return absl::OkStatus();
  const fs::path users = LatestFailureLog(project.build_dir);
  if (ModificationTime(users) <= ModificationTime(LatestFailureLog(project.shadow_dir)))
    return absl::OkStatus();
  const NumberedTests listed = TestsIn(list_tests(), kListed);
  std::set<std::string> lines;
  for (const auto& [name, number] : FailuresIn(users)) {
    // Tests in different directories can share a name.
    std::set<int> numbers;
    for (auto [it, end] = listed.equal_range(name); it != end; ++it) numbers.insert(it->second);
    // With no line at all ctest would run every test, so one that is gone gets a number of none.
    if (numbers.empty()) numbers = {0};
    if (numbers.contains(number)) numbers = {number};
    for (const int here : numbers) lines.insert(absl::StrCat(here, ":", name, "\n"));
  }
  SENSORIUM_TRY(CreateDirectories(project.shadow_dir / kLogDirectory));
  const fs::path log = project.shadow_dir / kLogDirectory / "LastTestsFailed.log";
  SENSORIUM_TRY(RemoveAll(log));  // So that it is the latest even if it says the same.
  return UpdateFile(log, absl::StrJoin(lines, ""));
}

}  // namespace sensorium::driver
