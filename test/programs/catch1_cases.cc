// Catch 1 has cases and verdicts too.
#define CATCH_CONFIG_MAIN
#include <catch.hpp>

int half(int n) { return n / 2; }

TEST_CASE("even, *") {
  SECTION("two") { CHECK(half(2) == 1); }
  SECTION("four") { CHECK(half(4) == 2); }
}
TEST_CASE("odd") { REQUIRE(half(7) == 4); }  // @odd
TEST_CASE("tolerated", "[!mayfail]") { CHECK(half(9) == 5); }

// cmake: set_target_properties(app PROPERTIES CXX_STANDARD 11)
// $ cmake-sensorium run app
// exit 1
// + test cases: 3 \| 1 passed \| 1 failed \| 1 failed as expected
// $ sensorium info last
// + odd.*FAILED
// + tasks: 3  failed 1  passed 2$
// + catch1_cases.cc:@odd.*REQUIRE\( half\(7\) == 4 \) with expansion: 3 == 4
// $ cmake-sensorium run --case 'even, *' app && sensorium grep last half --kind CALL
// + matches: 2$
// $ cmake-sensorium test --case absent
// exit 2
