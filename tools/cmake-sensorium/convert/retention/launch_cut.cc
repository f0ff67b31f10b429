#include "tools/cmake-sensorium/convert/retention/launch_cut.h"

#include <algorithm>

namespace sensorium::convert {
namespace {

bool IsOnlyCounted(const Process& process) {
  const bool has_cases = process.cut.size() > 1;
  return !process.failed && std::ranges::all_of(process.cut, [&](const auto& unit) {
    return (unit.first == 0 && has_cases) || (unit.second.dropped != 0 && !unit.second.failing);
  });
}

}  // namespace

std::vector<CutUnit*> UnitsOf(std::span<Launch> launches) {
  std::vector<CutUnit*> units;
  for (Launch& launch : launches) {
    for (Process& process : launch.processes) {
      for (auto& [index, unit] : process.cut) units.push_back(&unit);
    }
  }
  return units;
}

// A large suite may have hundreds of tests that are meant to end badly.
void MarkOnlyCounted(Launch& launch, Retain retain) {
  if (retain != Retain::kFailures) return;
  for (Process& process : launch.processes) {
    process.is_only_counted = IsOnlyCounted(process);
    if (launch.record.verdict != "passed") continue;
    process.keeps_last_calls =
        process.failed || std::ranges::none_of(process.cut, [](const auto& unit) {
          return unit.second.dropped != 0;
        });
  }
}

void CutLaunches(std::span<Launch> launches, Retain retain) {
  const std::vector<CutUnit*> places = UnitsOf(launches);
  std::vector<CutUnit> units;
  units.reserve(places.size());
  for (const CutUnit* unit : places) units.push_back(*unit);
  MakeFinalCut(units, retain);
  for (size_t index = 0; index < units.size(); ++index) *places[index] = units[index];
  for (Launch& launch : launches) MarkOnlyCounted(launch, retain);
}

}  // namespace sensorium::convert
