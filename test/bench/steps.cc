// What it costs to follow a value back through a long loop, and to step through that in an editor.

#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "test/bench/benchmarks.h"
#include "test/bench/scratch.h"

namespace sensorium::bench {

void MeasureSteps() {
  const Scratch scratch;
  scratch.BuildWorkload();
  for (const int rounds : {33'334, 333'334}) {
    std::cout << "on a trace of " << 3 * rounds << " statements\n";
    scratch.Run({"sh", "-c", R"(! "$0" run -B build --focus loop --focus main plain -- wrong "$1")",
                 kDriver, absl::StrCat(rounds)});
    const double seconds = scratch.Seconds({kQuery, "doctor"}, "path of the value");
    Report("doctor, with the path of the value",
           absl::StrFormat("%7.0f ms %5.0f MB", 1000 * seconds,
                           scratch.PeakMegabytes({kQuery, "doctor"})),
           "10 s a million, 256 MB");
    std::cout << scratch.Run(
        {"env", "-C", SENSORIUM_NODE_DIR, "node", SENSORIUM_STEP_TIMER, kQuery});
  }
}

}  // namespace sensorium::bench
