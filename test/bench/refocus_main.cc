// Measures what `sensorium refocus` costs beside the work that it cannot avoid: compiling the unit
// that defines the focused function, linking, and running the test. It reports and never gates.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/cmake-sensorium/support/files.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::bench {
namespace {

namespace fs = std::filesystem;
using driver::Arguments;

constexpr int kRounds = 5;
constexpr char kProject[] = R"(cmake_minimum_required(VERSION 3.20)
project(bench CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(GTest REQUIRED)
enable_testing()
file(GLOB units *.cc)
add_executable(suite ${units})
target_link_libraries(suite GTest::gtest_main)
add_test(NAME suite COMMAND suite)
)";
constexpr char kUnit[] = R"(#include <gtest/gtest.h>
#include <map>
#include <sstream>
static int weight(const std::string& word) { return static_cast<int>(word.size()); }
std::map<std::string, int> tally%d(const std::string& text) {
  std::map<std::string, int> weights;
  std::istringstream words(text);
  for (std::string word; words >> word;) weights[word] += weight(word);
  return weights;
}
TEST(Tally, Unit%d) {
  for (int i = 0; i < 100; ++i) EXPECT_EQ(tally%d("to be or not to be")["be"], 4);
}
)";

// The seconds that the command took. Its output has to hold `expected`.
double Time(const fs::path& root, const Arguments& command, const char* expected = "") {
  const auto start = std::chrono::steady_clock::now();
  const auto result = driver::CaptureOutput({.arguments = command,
                                             .directory = root,
                                             .environment = {{"SENSORIUM_DIR", root / "store"}}});
  if (!result.ok() || !result->status.ok() || !absl::StrContains(result->text, expected)) {
    throw std::runtime_error(absl::StrCat(
        command[0], " failed: ", result.ok() ? result->text : result.status().ToString()));
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Measure(const fs::path& root) {
  const fs::path source = root / "project";
  fs::create_directory(source);
  driver::UpdateFile(source / "CMakeLists.txt", kProject).IgnoreError();
  for (int unit = 0; unit < kRounds; ++unit) {
    driver::UpdateFile(source / absl::StrCat("unit", unit, ".cc"),
                       absl::StrFormat(kUnit, unit, unit, unit))
        .IgnoreError();
  }
  Time(root, {"cmake", "-G", "Ninja", "-S", source, "-B", "build",
              "-DCMAKE_CXX_COMPILER=clang++-" SENSORIUM_LLVM_VERSION});
  Time(root, {"ninja", "-C", "build"});
  Time(root, {SENSORIUM_BIN_DIR "/cmake-sensorium", "test", "-B", "build"});
  const fs::path original = driver::ListDirectory(root / "store/traces").at(0);

  std::vector<double> plain;
  std::vector<double> refocus;
  for (int unit = 0; unit < kRounds; ++unit) {
    fs::remove(root / absl::StrCat("build/CMakeFiles/suite.dir/unit", unit, ".cc.o"));
    plain.push_back(Time(root, {"ninja", "-C", "build"}, "[2/2] Linking") +
                    Time(root, {"ctest", "--test-dir", "build"}));
    refocus.push_back(Time(root,
                           {SENSORIUM_BIN_DIR "/sensorium", "refocus", original, "--focus",
                            absl::StrCat("tally", unit)},
                           "LINE row(s) with"));
  }
  std::cout << absl::StrFormat(
      "seconds for one GoogleTest unit of %d, the median of as many rounds\n"
      "  %-46s %8.2f\n  %-46s %8.2f  (%.2f times)\n",
      kRounds, "compile, link and test, without probes", Median(plain), "sensorium refocus",
      Median(refocus), Median(refocus) / Median(plain));
}

}  // namespace
}  // namespace sensorium::bench

int main() {
  std::string root = std::filesystem::temp_directory_path() / "sensorium-bench-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) return 2;
  int status = 0;
  try {
    sensorium::bench::Measure(root);
  } catch (const std::exception& error) {
    std::cerr << "sensorium-bench-refocus: " << error.what() << '\n';
    status = 2;
  }
  sensorium::driver::RemoveAll(root).IgnoreError();
  return status;
}
