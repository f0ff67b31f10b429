// What `view` and `export` cost, and how quick the page is with a large trace beside a small one.

#include <iostream>

#include "absl/strings/str_format.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"

namespace sensorium::bench {
namespace {

void Draw(const Scratch& scratch, const Arguments& command) {
  double megabytes = 0;
  const double seconds = Time([&] { megabytes = scratch.PeakMegabytes(command); });
  Report(command[1],
         absl::StrFormat("%7.0f ms %5.0f MB, for a file of %.1f MB", 1000 * seconds, megabytes,
                         static_cast<double>(fs::file_size(scratch / command.back())) / kMegabyte));
}

}  // namespace

void MeasurePage() {
  const Scratch scratch;
  scratch.BuildWorkload();
  for (const auto& [depth, events] : {std::pair{"15", "3,950"}, {"25", "485,574"}}) {
    std::cout << "on a trace of " << events << " events\n";
    scratch.Run(
        {"sh", "-c", R"(! "$0" run -B build --retain all plain -- fail "$1")", kDriver, depth},
        std::string(events) + " events");
    Draw(scratch, {kQuery, "export", "last", "--perfetto", "run.json"});
    Draw(scratch, {kQuery, "view", "last", "-o", "page.html"});
    std::cout << scratch.Run(
        {"env", "-C", SENSORIUM_NODE_DIR, "node", SENSORIUM_PAGE_TIMER, scratch / "page.html"});
  }
}

}  // namespace sensorium::bench
