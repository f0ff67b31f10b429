// Evidence goes to each case's first failure before any second one. The first failing cases and a
// selected case are kept whatever they cost. All others are taken cheapest first until the
// allowance is spent, which keeps as many whole cases as can be kept. Among equal costs the earlier
// in the input wins. The runtime and early_cut.cc drop cases sooner by the same order, so they must
// change with it.
#include "tools/cmake-sensorium/convert/retention/final_cut.h"

#include <algorithm>
#include <vector>

#include "rt/abi/retention.h"
#include "rt/abi/spool.h"

namespace sensorium::convert {
namespace {

void ShareEvidence(std::span<CutUnit> units) {
  uint32_t left = abi::kFailuresWithEvidence;
  for (const uint32_t most_in_unit : {1U, abi::kFailuresWithEvidence}) {
    for (CutUnit& unit : units) {
      const uint32_t added =
          std::min(left, std::min(unit.failures, most_in_unit) - unit.failures_with_evidence);
      unit.failures_with_evidence += added;
      left -= added;
    }
  }
}

}  // namespace

void MakeFinalCut(std::span<CutUnit> units, bool retain_all) {
  ShareEvidence(units);
  if (retain_all) return;
  std::vector<CutUnit*> competing;
  uint32_t failing = 0;
  for (CutUnit& unit : units) {
    const bool has_own_claim = unit.selected || (unit.failing && ++failing <= abi::kFailingCases);
    if (!has_own_claim) competing.push_back(&unit);
  }
  std::ranges::sort(competing, {}, [](const CutUnit* unit) { return std::pair(unit->cost, unit); });
  uint64_t spent = 0;
  for (CutUnit* unit : competing) {
    spent += unit->cost;
    if (spent > abi::kPassingAllowance) {
      unit->dropped = unit->failing ? abi::kOverFailingCases : abi::kOverAllowance;
    }
  }
}

}  // namespace sensorium::convert
