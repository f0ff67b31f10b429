// What one more event or statement costs, here and under uftrace, XRay and gdb.

#include <algorithm>
#include <deque>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"

namespace sensorium::bench {
namespace {

constexpr int kRounds = 5;

int64_t Calls(int64_t depth) {
  int64_t previous = 1;
  int64_t calls = 1;
  for (int n = 2; n <= depth; ++n) previous = std::exchange(calls, calls + previous + 1);
  return calls;
}

int64_t Events(int64_t depth) { return 2 * Calls(depth); }
int64_t Statements(int64_t rounds) { return 3 * rounds; }
int64_t Stops(int64_t rounds) { return rounds; }

// A cost is the difference between two sizes of one command, which leaves out all fixed costs.
struct Row {
  const char* label;
  Arguments command;
  int64_t (*units)(int64_t size);
  int64_t small;
  int64_t large;
  std::vector<double> nanoseconds = {};

  double Seconds(const Scratch& scratch, int64_t size) const {
    for (const char* left : {"store", "uftrace.data", "xray"}) fs::remove_all(scratch / left);
    fs::create_directory(scratch / "xray");
    Arguments sized = command;
    sized.push_back(std::to_string(size));
    return scratch.Seconds(sized);
  }

  void Measure(const Scratch& scratch) {
    const double seconds = Seconds(scratch, large) - Seconds(scratch, small);
    nanoseconds.push_back(seconds * 1e9 / static_cast<double>(units(large) - units(small)));
  }
};

Arguments Recorded(Arguments options, const char* work) {
  options.insert(options.begin(), {kDriver, "run", "-B", "build"});
  options.insert(options.end(), {"plain", "--", work});
  return options;
}

void CheckThatEachSeesEverything(const Scratch& scratch, const Arguments& xray) {
  constexpr int kDepth = 20;
  const std::string depth = std::to_string(kDepth);
  scratch.Run({"uftrace", "record", "build/profiled", "fib", depth});
  scratch.Run({"uftrace", "report", "-f", "call"}, absl::StrCat(" ", Calls(kDepth), "  fib\n"));
  Arguments ours = Recorded({}, "fib");
  ours.push_back(depth);
  scratch.Run(ours);
  scratch.Run({kQuery, "info", "last"}, absl::StrCat(Calls(kDepth), "x workload.c:fib"));
  fs::create_directory(scratch / "xray");
  Arguments theirs = xray;
  theirs.push_back(depth);
  scratch.Run(theirs);
  scratch.Run({"sh", "-c", "llvm-xray-" SENSORIUM_LLVM_VERSION " account -k -m build/xray xray/*"},
              absl::StrCat(" ", Calls(kDepth), " ["));
  scratch.Run({"gdb", "-batch", "-ex", "break workload.c:1000 if i == 7", "-ex", "run", "-ex",
               "print i", "--args", "build/debug", "loop", "9"},
              "= 7");
}

std::string Times(double ratio) {
  return absl::StrFormat("%.*f times", ratio < 100 ? 1 : 0, ratio);
}

}  // namespace

void MeasureEvents() {
  const Scratch scratch;
  scratch.BuildWorkload();
  const Arguments under_xray = {
      "env", "XRAY_OPTIONS=patch_premain=true xray_mode=xray-basic xray_logfile_base=xray/log",
      "XRAY_BASIC_OPTIONS=func_duration_threshold_us=0", "build/xray", "fib"};
  CheckThatEachSeesEverything(scratch, under_xray);

  // The focus is compiled into a tree of its own, so that the other rows run without it.
  const Arguments focused = Recorded({"--shadow", "focused", "--focus", "loop"}, "loop");
  scratch.Run({kDriver, "build", "-B", "build", "--shadow", "focused", "--focus", "loop",
               "--target", "plain"});
  std::deque<Row> rows;
  const auto add = [&rows](Row row) -> const Row& { return rows.emplace_back(std::move(row)); };
  const Row& alone = add({"the program alone", {"build/plain", "fib"}, Events, 30, 38});
  add({"--tier off", Recorded({"--tier", "off"}, "fib"), Events, 30, 38});
  const Row& counted = add({"counted", Recorded({}, "fib"), Events, 30, 38});
  const Row& two_threads =
      add({"counted, on each of two threads", Recorded({}, "fib2"), Events, 30, 38});
  const Row& stored = add({"stored (--retain all), conversion included",
                           Recorded({"--retain", "all"}, "fib"), Events, 23, 28});
  const Row& uftrace =
      add({"uftrace record", {"uftrace", "record", "build/profiled", "fib"}, Events, 24, 31});
  const Row& uftrace_values =
      add({"uftrace record, with the argument and result",
           {"uftrace", "record", "-A", "fib@arg1", "-R", "fib@retval", "build/profiled", "fib"},
           Events,
           24,
           31});
  const Row& xray = add({"XRay, basic mode", under_xray, Events, 24, 31});
  const Row& statement = add(
      {"focused statement, past those that are kept", focused, Statements, 1'000'000, 15'000'000});
  const Row& kept_statement =
      add({"focused statement, conversion included", focused, Statements, 30'000, 300'000});
  const Row& gdb = add({"gdb, a conditional breakpoint",
                        {"gdb", "-batch", "-ex", "break workload.c:1000 if i < 0", "-ex", "run",
                         "--args", "build/debug", "loop"},
                        Stops,
                        500,
                        5'000});
  for (int round = 0; round < kRounds; ++round) {
    for (Row& row : rows) row.Measure(scratch);
  }

  std::cout << absl::StrFormat(
      "ns for one more event or statement: the median of %d, and the range\n", kRounds);
  for (const Row& row : rows) {
    const auto [least, most] = std::ranges::minmax(row.nanoseconds);
    Report(row.label,
           absl::StrFormat("%9.1f  (%.1f to %.1f)", Median(row.nanoseconds), least, most));
  }
  const auto added = [&](const Row& row) {
    return Median(row.nanoseconds) - Median(alone.nanoseconds);
  };
  std::cout << "Less the program's own time. The peers store every event, in flat files\n";
  Report("uftrace's event against a counted one", Times(added(uftrace) / added(counted)),
         "at least 15");
  Report("XRay's event against a counted one", Times(added(xray) / added(counted)));
  Report("a stored event against uftrace's with values",
         Times(added(stored) / added(uftrace_values)), "at most 10");
  Report("two busy threads against one", Times(added(two_threads) / added(counted)), "at most 1.2");
  Report("gdb's breakpoint against a focused statement", Times(added(gdb) / added(statement)),
         "at least 500");
  Report("the same, with the statement's conversion", Times(added(gdb) / added(kept_statement)));
}

}  // namespace sensorium::bench
