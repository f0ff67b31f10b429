#include "tools/cmake-sensorium/convert/retention/final_cut.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "rt/abi/retention.h"
#include "rt/abi/spool.h"

namespace sensorium::convert {
namespace {

TEST(FinalCut, KeepsTheCheapestPassingCasesAndAmongEqualsTheEarliest) {
  std::vector<CutUnit> units = {
      {.cost = 400'000}, {.cost = 200'000}, {.cost = 200'000}, {.cost = 200'000}, {.cost = 10}};
  MakeFinalCut(units, Retain::kCases);
  std::vector<uint32_t> dropped;
  for (const CutUnit& unit : units) dropped.push_back(unit.dropped);
  EXPECT_EQ(dropped, (std::vector<uint32_t>{abi::kOverAllowance, 0, 0, abi::kOverAllowance, 0}));
}

TEST(FinalCut, FailingCasesPastTheLimitCompeteWithPassingOnes) {
  std::vector<CutUnit> units(abi::kFailingCases + 2, {.failing = true, .cost = 300'000});
  units.push_back({.selected = true, .cost = 9'000'000});
  MakeFinalCut(units, Retain::kCases);
  EXPECT_EQ(std::ranges::count(units, 0U, &CutUnit::dropped), units.size() - 1);
  EXPECT_EQ(units[abi::kFailingCases + 1].dropped, abi::kOverFailingCases);
}

TEST(FinalCut, ASuiteThatIsNotSmallKeepsOnlyItsFailuresAndSmallCases) {
  std::vector<CutUnit> units = {{.failing = true, .cost = 900, .weight = 900, .is_small = false},
                                {.cost = 200, .weight = 200, .is_small = false},
                                {.cost = 100, .weight = 100}};
  MakeFinalCut(units, Retain::kFailures);
  EXPECT_EQ(std::ranges::count(units, 0U, &CutUnit::dropped), 3);
  units[0].weight = abi::kSmallSuiteWeight;
  MakeFinalCut(units, Retain::kFailures);
  EXPECT_EQ(std::ranges::count(units, 0U, &CutUnit::dropped), 2);
  EXPECT_EQ(units[1].dropped, abi::kOverAllowance);
}

TEST(FinalCut, RetainAllDropsNothing) {
  std::vector<CutUnit> units(3, {.cost = 9'000'000});
  MakeFinalCut(units, Retain::kAll);
  EXPECT_EQ(std::ranges::count(units, 0U, &CutUnit::dropped), 3);
}

TEST(FinalCut, EveryCasesFirstFailureComesBeforeAnySecond) {
  std::vector<CutUnit> units(60, {.failing = true, .failures = 1000});
  MakeFinalCut(units, Retain::kCases);
  EXPECT_EQ(units.front().failures_with_evidence, 41U);
  EXPECT_EQ(std::ranges::count(units, 1U, &CutUnit::failures_with_evidence), 59);
}

// This is what lets each process drop cases early without knowing of the others.
TEST(FinalCut, WhatAPartOfTheSuiteDropsTheWholeDropsToo) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<CutUnit> whole(40);
    for (CutUnit& unit : whole) unit = {.cost = random() % 8 * 20'000};
    const size_t first = random() % 20;
    std::vector<CutUnit> part(whole.begin() + first, whole.begin() + first + 20);
    MakeFinalCut(whole, Retain::kCases);
    MakeFinalCut(part, Retain::kCases);
    uint64_t kept = 0;
    for (const CutUnit& unit : whole) kept += unit.dropped == 0 ? unit.cost : 0;
    ASSERT_LE(kept, abi::kPassingAllowance);
    for (size_t index = 0; index < part.size(); ++index) {
      ASSERT_TRUE(part[index].dropped == 0 || whole[first + index].dropped != 0) << round;
    }
  }
}

}  // namespace
}  // namespace sensorium::convert
