// What `sensorium refocus` costs beside the work that it cannot avoid: compiling the unit that
// defines the focused function, linking, and running the test.

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/files.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"

namespace sensorium::bench {
namespace {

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

}  // namespace

void MeasureRefocus() {
  const Scratch scratch;
  scratch.Write("project/CMakeLists.txt", kProject);
  for (int unit = 0; unit < kRounds; ++unit) {
    scratch.Write(absl::StrCat("project/unit", unit, ".cc"),
                  absl::StrFormat(kUnit, unit, unit, unit));
  }
  scratch.Run({"cmake", "-G", "Ninja", "-S", "project", "-B", "build", kUseClangForCxx});
  scratch.Run({"ninja", "-C", "build"});
  scratch.Run({kDriver, "test", "-B", "build"});
  const fs::path original = sensorium::ListDirectory(scratch / "store/traces").at(0);

  std::vector<double> plain;
  std::vector<double> refocus;
  for (int unit = 0; unit < kRounds; ++unit) {
    fs::remove(scratch / absl::StrCat("build/CMakeFiles/suite.dir/unit", unit, ".cc.o"));
    plain.push_back(scratch.Seconds({"ninja", "-C", "build"}, "[2/2] Linking") +
                    scratch.Seconds({"ctest", "--test-dir", "build"}));
    refocus.push_back(scratch.Seconds(
        {kQuery, "refocus", original, "--focus", absl::StrCat("tally", unit)}, "LINE row(s) with"));
  }
  std::cout << absl::StrFormat(
      "seconds for one GoogleTest unit of %d, the median of as many rounds\n", kRounds);
  Report("compile, link and test, without probes", absl::StrFormat("%7.2f", Median(plain)));
  Report("sensorium refocus",
         absl::StrFormat("%7.2f  %.2f times", Median(refocus), Median(refocus) / Median(plain)),
         "at most 1.5");
}

}  // namespace sensorium::bench
