// Measures what one more event costs, under this recorder and under uftrace, in one run.
// docs/performance.md gives the method. It reports and never gates.

#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/cmake-sensorium/support/files.h"
#include "tools/cmake-sensorium/support/process.h"

namespace sensorium::bench {
namespace {

namespace fs = std::filesystem;
using driver::Arguments;

constexpr int kRounds = 5;
constexpr char kCompiler[] = "clang-" SENSORIUM_LLVM_VERSION;
constexpr char kDriver[] = SENSORIUM_BIN_DIR "/cmake-sensorium";
// The second flag keeps both recursive calls, so that every recorder sees the same ones.
constexpr char kProject[] = R"(cmake_minimum_required(VERSION 3.20)
project(bench C)
add_compile_options(-O2 -fno-optimize-sibling-calls)
add_executable(plain workload.c)
add_executable(profiled workload.c)
target_compile_options(profiled PRIVATE -pg)
target_link_options(profiled PRIVATE -pg)
)";

int64_t Calls(int depth) {
  int64_t previous = 1;
  int64_t calls = 1;
  for (int n = 2; n <= depth; ++n) previous = std::exchange(calls, calls + previous + 1);
  return calls;
}

class Bench {
 public:
  explicit Bench(fs::path root) : root_(std::move(root)) {
    fs::copy(SENSORIUM_WORKLOAD, root_);
    driver::UpdateFile(root_ / "CMakeLists.txt", kProject).IgnoreError();
    Run({"cmake", "-B", "build", absl::StrCat("-DCMAKE_C_COMPILER=", kCompiler)});
    Run({"cmake", "--build", "build"});
    Run({kDriver, "build", "-B", "build", "--target", "plain"});
  }
  ~Bench() { driver::RemoveAll(root_).IgnoreError(); }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  std::string Run(const Arguments& command) const {
    const auto result =
        driver::CaptureOutput({.arguments = command,
                               .directory = root_,
                               .environment = {{"SENSORIUM_DIR", root_ / "store"}}});
    if (result.ok() && result->status.ok()) return result->text;
    throw std::runtime_error(absl::StrCat(
        command[0], " failed: ", result.ok() ? result->text : result.status().ToString()));
  }

  double Seconds(Arguments command, int depth) const {
    for (const char* left : {"store/traces", "uftrace.data", "spool"}) fs::remove_all(root_ / left);
    command.push_back(std::to_string(depth));
    const auto start = std::chrono::steady_clock::now();
    Run(command);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  const fs::path root_;
};

// The cost of an event is the difference between two depths, which leaves out all fixed costs.
struct Row {
  const char* label;
  Arguments command;
  int small;
  int large;
  std::vector<double> nanoseconds = {};

  double Median() {
    std::ranges::sort(nanoseconds);
    return nanoseconds[nanoseconds.size() / 2];
  }
};

void CheckThatBothSeeEveryCall(const Bench& bench) {
  constexpr int kDepth = 20;
  bench.Run({"uftrace", "record", "build/profiled", std::to_string(kDepth)});
  const std::string theirs = bench.Run({"uftrace", "report"});
  const std::string ours = absl::StrReplaceAll(
      bench.Run({kDriver, "run", "-B", "build", "plain", "--", std::to_string(kDepth)}),
      {{",", ""}});
  if (!RE2::PartialMatch(theirs, absl::StrCat(" ", Calls(kDepth), " +fib")) ||
      !RE2::PartialMatch(ours, absl::StrCat(" ", Calls(kDepth) + 1, " calls counted"))) {
    throw std::runtime_error(
        absl::StrCat("the recorders did not see the same calls:\n", theirs, ours));
  }
}

void Measure(const Bench& bench) {
  std::vector<Row> rows = {
      {"the program alone", {"build/plain"}, 30, 38},
      {"uftrace record", {"uftrace", "record", "build/profiled"}, 24, 31},
      {"uftrace record, with the argument and result",
       {"uftrace", "record", "-A", "fib@arg1", "-R", "fib@retval", "build/profiled"},
       24,
       31},
      {"counted event", {kDriver, "run", "-B", "build", "plain", "--"}, 30, 39},
      {"stored event, conversion included",
       {kDriver, "run", "-B", "build", "--retain", "all", "plain", "--"},
       20,
       27},
      {"--tier off", {kDriver, "run", "-B", "build", "--tier", "off", "plain", "--"}, 30, 38},
  };
  for (int round = 0; round < kRounds; ++round) {
    for (Row& row : rows) {
      const double seconds =
          bench.Seconds(row.command, row.large) - bench.Seconds(row.command, row.small);
      row.nanoseconds.push_back(seconds * 1e9 /
                                static_cast<double>(2 * (Calls(row.large) - Calls(row.small))));
    }
  }
  const double alone = rows[0].Median();
  const auto added = [&](size_t index) { return rows[index].Median() - alone; };
  std::cout << absl::StrFormat("ns for one more event: the median of %d, and the range\n", kRounds);
  for (Row& row : rows) {
    const double median = row.Median();
    std::cout << absl::StrFormat("  %-46s %8.1f  (%.1f to %.1f)\n", row.label, median,
                                 row.nanoseconds.front(), row.nanoseconds.back());
  }
  std::cout << absl::StrFormat(
      "Less the program's own time:\n"
      "  a counted event is %.1f times cheaper than uftrace's, which is stored\n"
      "  a stored event costs %.1f times uftrace's with values, which goes into no database\n",
      added(1) / added(3), added(4) / added(2));
}

}  // namespace
}  // namespace sensorium::bench

int main() {
  std::string root = std::filesystem::temp_directory_path() / "sensorium-bench-XXXXXX";
  try {
    if (mkdtemp(root.data()) == nullptr) throw std::runtime_error("cannot create " + root);
    const sensorium::bench::Bench bench(root);
    sensorium::bench::CheckThatBothSeeEveryCall(bench);
    sensorium::bench::Measure(bench);
  } catch (const std::exception& error) {
    std::cerr << "sensorium-bench: " << error.what() << '\n';
    return 2;
  }
}
