// Boost.Test's cases have its verdicts and its words for a failed check, and it prints each operand
// as often as it would have. `included` is the same program with the header-only form.
#define BOOST_TEST_MODULE halves
#ifdef INCLUDED
#include <boost/test/included/unit_test.hpp>
#else
#include <boost/test/unit_test.hpp>
#endif
#include <stdexcept>

void check_elsewhere(int n);

int half(int n) { return n < 0 ? throw std::range_error("negative") : n / 2; }

struct Counted {
  bool operator==(const Counted&) const { return false; }
};
std::ostream& operator<<(std::ostream& out, const Counted&) {
  static int times = 0;
  return out << "printed " << ++times;
}

BOOST_AUTO_TEST_SUITE(numbers)
BOOST_AUTO_TEST_CASE(even) { BOOST_TEST(half(4) == 2); }
BOOST_AUTO_TEST_CASE(odd) {
  BOOST_WARN(half(5) == 3);
  BOOST_REQUIRE_EQUAL(half(7), 4);  // @odd
}
BOOST_AUTO_TEST_CASE(later, *boost::unit_test::depends_on("numbers/even")) { half(6); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(tolerated, *boost::unit_test::expected_failures(1)) {
  BOOST_CHECK(half(9) == 5);
}
BOOST_AUTO_TEST_CASE(throws) { half(-1); }
BOOST_AUTO_TEST_CASE(prints) {
  BOOST_CHECK_EQUAL(Counted(), Counted());
  BOOST_CHECK_EQUAL(Counted(), Counted());
}
BOOST_AUTO_TEST_CASE(helped) { check_elsewhere(3); }

// cmake: find_package(Boost REQUIRED COMPONENTS unit_test_framework)
// cmake: target_sources(app PRIVATE helper.cc)
// cmake: target_link_libraries(app PRIVATE Boost::unit_test_framework)
// cmake: add_executable(included EXCLUDE_FROM_ALL boost_cases.cc helper.cc)
// cmake: target_compile_definitions(included PRIVATE INCLUDED)
// record:
// exit 201
// $ sensorium info last
// + tasks: 7  failed 4  passed 3$
// + numbers/odd.*FAILED
// + throws.*FAILED
// $ sensorium failures last
// + boost_cases.cc:@odd\b(?s:.*)critical check half\(7\) == 4 has failed \[3 != 4\]$
// + std::range_error: negative
// + printed 1 != printed 2
// + helper.cc:\d+\b(?s:.*)check n == 2 has failed \[3 != 2\]
// - half\(5\)
// $ cmake-sensorium run --case numbers/later app && sensorium grep last half --kind CALL
// + n=6
// - n=7
// $ cmake-sensorium run app -- --log_format=XML --run_test=numbers/odd >/dev/null; sensorium failures last
// + critical check half\(7\) == 4 has failed \[3 != 4\]$
// $ cmake-sensorium run included -- --color_output >/dev/null; sensorium doctor --task numbers/odd
// + FAILED numbers/odd.*boost_cases.cc:@odd\b
// + half\(n=7\) -> 3
