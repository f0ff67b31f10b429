// Question: why is a member charged the full fare, in a harness that registers its tests?
// Answer: checkout takes the Tariff by value, so Tariff::fare runs and MemberTariff::fare never.

#include <cstdio>
#include <stdexcept>

struct Tariff {
  virtual ~Tariff() = default;
  virtual int fare(int zones) const { return 200 * zones; }
};

struct MemberTariff : Tariff {
  int fare(int zones) const override { return 150 * zones; }
};

int checkout(Tariff tariff, int zones) { return tariff.fare(zones); }

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

namespace cases {
void member_fare() { require(checkout(MemberTariff(), 3) == 450, "members pay less"); }
void full_fare() { require(checkout(Tariff(), 2) == 400, "others pay in full"); }
}  // namespace cases

int main() {
  int failures = 0;
  for (auto test : {cases::member_fare, cases::full_fare}) {
    try {
      test();
    } catch (const std::exception& error) {
      std::printf("failed: %s\n", error.what());
      ++failures;
    }
  }
  return failures;
}

// $ cmake-sensorium test --test-fn 'cases::*'
// exit 8
// $ sensorium doctor
// + cases::member_fare
// + members pay less
// + \bTariff::fare\(.*zones=3\) -> 600
// $ sensorium failures last
// + failed \(1\)
// + std::logic_error\(.members pay less
// - full_fare
// - assertion
// $ sensorium exceptions last
// + it ended a test case
// - SWALLOWED
// $ sensorium grep last MemberTariff::fare
// exit 1
