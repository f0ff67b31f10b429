// Evidence goes to each case's first failure before any second one. The first failing cases and a
// selected case are kept whatever they cost. All others are taken cheapest first until the
// allowance is spent, which keeps as many whole cases as can be kept. Among equal costs the earlier
// in the input wins. The runtime and early_cut.cc drop cases sooner by the same order, so they must
// change with it.
//
// Where failures are run again, a suite that is not small keeps only small cases besides. Which of
// the larger ones the runtime stored depends on the order that they ran in, but whether the suite
// is small does not. Its small cases are limited by weight too, and so are the roots that its
// dropped cases leave, since a few events with large values can fill a trace.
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

bool IsSmallSuite(std::span<const CutUnit> units) {
  uint64_t weight = 0;
  for (const CutUnit& unit : units) weight += unit.weight;
  return weight <= abi::kSmallSuiteWeight && std::ranges::none_of(units, &CutUnit::is_cut_short);
}

void LimitRoots(std::span<CutUnit> units) {
  std::vector<CutUnit*> dropped;
  for (CutUnit& unit : units) {
    if (unit.dropped != 0 && !unit.failing) dropped.push_back(&unit);
  }
  std::ranges::sort(dropped, {},
                    [](const CutUnit* unit) { return std::pair(unit->roots_weight, unit); });
  uint64_t weight = 0;
  for (CutUnit* unit : dropped) {
    weight += unit->roots_weight;
    unit->roots_lose_large_values = weight > abi::kPassingWeight;
  }
}

}  // namespace

void MakeFinalCut(std::span<CutUnit> units, Retain retain) {
  ShareEvidence(units);
  if (retain == Retain::kAll) return;
  const bool only_small = retain == Retain::kFailures && !IsSmallSuite(units);
  std::vector<CutUnit*> competing;
  uint32_t failing = 0;
  for (CutUnit& unit : units) {
    const bool has_own_claim = unit.selected || (unit.failing && ++failing <= abi::kFailingCases);
    if (!has_own_claim) competing.push_back(&unit);
  }
  std::ranges::sort(competing, {}, [](const CutUnit* unit) { return std::pair(unit->cost, unit); });
  uint64_t spent = 0;
  uint64_t weight = 0;
  for (CutUnit* unit : competing) {
    const bool is_too_large = only_small && !unit->is_small;
    if (!is_too_large) {
      spent += unit->cost;
      weight += unit->weight;
    }
    const bool is_spent = only_small
                              ? spent > abi::kSmallCasesAllowance || weight > abi::kPassingWeight
                              : spent > abi::kPassingAllowance;
    if (is_too_large || is_spent)
      unit->dropped = unit->failing ? abi::kOverFailingCases : abi::kOverAllowance;
  }
  if (only_small) LimitRoots(units);
}

}  // namespace sensorium::convert
