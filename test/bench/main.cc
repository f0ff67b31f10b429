// Measures what recording and asking cost, beside other tools. It reports and never gates.

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "test/bench/benchmarks.h"

int main(int argc, char** argv) {
  namespace bench = sensorium::bench;
  const std::map<std::string, void (*)()> parts = {
      {"causes", bench::MeasureCauses},   {"events", bench::MeasureEvents},
      {"page", bench::MeasurePage},       {"queries", bench::MeasureQueries},
      {"refocus", bench::MeasureRefocus}, {"steps", bench::MeasureSteps},
      {"suite", bench::MeasureOwnSuite}};
  std::vector<std::string> wanted(argv + 1, argv + argc);
  if (wanted.empty()) wanted = {"events", "suite", "refocus", "queries", "steps", "page", "causes"};
  for (const std::string& name : wanted) {
    if (!parts.contains(name) && !std::filesystem::exists(name + "/CMakeCache.txt")) {
      std::cerr << "sensorium-bench: '" << name
                << "' is neither a CMake build tree nor one of events, suite, refocus, queries, "
                   "steps, page and causes\n";
      return 2;
    }
  }
  try {
    for (const std::string& name : wanted)
      parts.contains(name) ? parts.at(name)() : bench::MeasureSuite(name);
  } catch (const std::exception& error) {
    std::cerr << "sensorium-bench: " << error.what() << '\n';
    return 2;
  }
}
