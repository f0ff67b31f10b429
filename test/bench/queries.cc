// What questions and conversion cost on large traces, and on a large store.

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "query/base/files.h"
#include "rt/abi/control.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"
#include "tools/cmake-sensorium/records/records.h"

namespace sensorium::bench {
namespace {

constexpr int kRounds = 3;
constexpr int kStoredTraces = 5'000;

double MedianSeconds(const Scratch& scratch, const Arguments& command) {
  std::vector<double> seconds;
  while (seconds.size() < kRounds) seconds.push_back(scratch.Seconds(command));
  return Median(seconds);
}

// Records without the driver, so that the converter's memory is measured alone. The program is
// made to fail, which gives `doctor` something to explain.
void RecordAll(const Scratch& scratch, int depth) {
  const fs::path spools = scratch / "spools";
  convert::InvocationRecord everything;
  everything.id = "20300102-030405-a1b2c3";
  everything.retain = convert::Retain::kAll;
  everything.max_bytes = uint64_t{16} << 30;
  if (const absl::Status made = convert::CreateInvocation(spools, everything); !made.ok())
    throw std::runtime_error(made.ToString());
  scratch.Run({"env", absl::StrCat(abi::kSpoolVariable, "=", spools.string()),
               absl::StrCat(abi::kControlVariable, "=", (spools / abi::kControlFileName).string()),
               "sh", "-c", absl::StrCat("! build.sensorium/plain fail ", depth)});
}

void MeasureTrace(const Scratch& scratch, int depth, const char* events) {
  std::cout << "on a trace of " << events << " events\n";
  fs::remove_all(scratch / "store");
  RecordAll(scratch, depth);
  double megabytes = 0;
  const double seconds =
      Time([&] { megabytes = scratch.PeakMegabytes({kDriver, "convert", "spools"}); });
  const auto report = [](const std::string& what, double seconds, double megabytes,
                         const char* target) {
    Report(what, absl::StrFormat("%7.0f ms %5.0f MB", 1000 * seconds, megabytes), target);
  };
  report("convert", seconds, megabytes, "256 MB");
  const fs::path original = sensorium::ListDirectory(scratch / "store/traces").at(0);
  fs::copy(original, scratch / "copy.db", fs::copy_options::overwrite_existing);

  const std::vector<Arguments> flat = {{"runs"},
                                       {"info", "last"},
                                       {"tree", "last"},
                                       {"frame", "last", "--fn", "fib", "--nth", "9"},
                                       {"doctor"}};
  const std::vector<Arguments> linear = {{"grep", "last", "n=17"},
                                         {"flow", "last", "--value", "1597"},
                                         {"watch", "last", "--at", "fib", "--expr", "n == 17"},
                                         {"diff", "last", "copy.db"},
                                         {"diff", "last", "copy.db", "--values"}};
  for (const auto& [commands, target] :
       {std::pair{&flat, "100 ms, 256 MB"}, {&linear, "1 s a million, 256 MB"}}) {
    for (Arguments command : *commands) {
      const std::string label = command[0] + (command.back() == "--values" ? " --values" : "");
      command.insert(command.begin(), kQuery);
      report(label, MedianSeconds(scratch, command), scratch.PeakMegabytes(command), target);
    }
  }
}

void MeasureStore(const Scratch& scratch) {
  std::cout << "on a store of " << kStoredTraces << " traces\n";
  fs::remove_all(scratch / "store");
  scratch.Run({kDriver, "run", "-B", "build", "plain", "--", "fib", "5"});
  const fs::path original = sensorium::ListDirectory(scratch / "store/traces").at(0);
  for (int copy = 1; copy < kStoredTraces; ++copy) {
    fs::copy(original, original.parent_path() / absl::StrFormat("20300102-030405-%06x.db", copy));
  }
  const auto report = [](const char* what, double seconds) {
    Report(what, absl::StrFormat("%7.0f ms", 1000 * seconds), "200 ms");
  };
  report("runs, the first time after they were copied in", scratch.Seconds({kQuery, "runs"}));
  report("runs", MedianSeconds(scratch, {kQuery, "runs"}));
  report("info last", MedianSeconds(scratch, {kQuery, "info", "last"}));
}

void MeasureProcesses(const Scratch& scratch) {
  std::cout << "on an invocation of 3,000 processes\n";
  fs::remove_all(scratch / "store");
  scratch.Run({"sh", "-c", R"(! "$0" exec -- sh -c "$1")", kDriver,
               "seq 2999 | xargs -I N build.sensorium/plain fib 5; build.sensorium/plain fail 5"});
  Report("doctor, as the first question",
         absl::StrFormat("%7.0f ms", 1000 * scratch.Seconds({kQuery, "doctor"})), "300 ms");
  for (const char* command : {"doctor", "anatomy"})
    Report(command, absl::StrFormat("%7.0f ms", 1000 * MedianSeconds(scratch, {kQuery, command})),
           "300 ms");
}

}  // namespace

void MeasureQueries() {
  const Scratch scratch;
  scratch.BuildWorkload();
  MeasureTrace(scratch, 27, "1.3 million");
  MeasureTrace(scratch, 32, "14.1 million");
  MeasureStore(scratch);
  MeasureProcesses(scratch);
}

}  // namespace sensorium::bench
