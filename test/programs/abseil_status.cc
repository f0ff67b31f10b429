// absl::Status and StatusOr show what they hold, and only a discarded failure is marked so.
#include <absl/status/statusor.h>

absl::StatusOr<int> parse(int digit) {
  if (digit > 9) return absl::InvalidArgumentError("not a digit");
  return digit;
}
absl::Status check(int digit) { return parse(digit).status(); }

int main() {
  check(11).IgnoreError();
  return check(12).ok() || !check(3).ok();
}

// cmake: find_package(absl REQUIRED)
// cmake: target_link_libraries(app absl::statusor)
// record:
// $ sensorium tree last
// + parse\(digit=11\) -> Status\{INVALID_ARGUMENT: not a digit\}
// + parse\(digit=3\) -> 3
// + check\(digit=3\) -> Status\{OK\}
// $ sensorium exceptions last
// 1x SWALLOWED
