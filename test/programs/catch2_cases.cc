// A Catch2 case is one task with all its sections, and has Catch2's own verdict.
#include <catch2/catch.hpp>

int half(int n) { return n / 2; }

TEST_CASE("even, [small]") {
  SECTION("two") { CHECK(half(2) == 1); }
  SECTION("four") { CHECK(half(4) == 2); }
}
TEST_CASE("odd") { REQUIRE(half(7) == 4); }  // @odd
TEST_CASE("tolerated", "[!mayfail]") { CHECK(half(9) == 5); }

// cmake: find_package(Catch2 REQUIRED)
// cmake: target_link_libraries(app Catch2::Catch2WithMain)
// record:
// exit 1
// $ sensorium info last
// + odd.*FAILED
// + tolerated.*passed
// + catch2_cases.cc:@odd.*REQUIRE\( half\(7\) == 4 \) with expansion: 3 == 4
// $ sensorium tree last --task 'even, [small]'
// + (?s)half\(n=2\).*half\(n=4\)
// - n=7|Catch::
// $ cmake-sensorium run --case 'even, [small]' app && sensorium grep last half --kind CALL
// + matches: 2$
// $ cmake-sensorium run --case odd app -- tolerated; sensorium grep last half
// exit 1
// + no case named 'odd' ran
