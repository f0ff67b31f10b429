// doctest's cases are tasks with doctest's own verdicts. A warning is no failure.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

int half(int n) { return n / 2; }
int load(const int* from) { return *from; }  // @load

TEST_CASE("warns") { WARN(half(1) == 1); }
TEST_CASE("odd") { CHECK(half(7) == 4); }  // @odd
TEST_CASE("must fail" * doctest::should_fail()) { CHECK(half(8) == 4); }
TEST_CASE("crashes" * doctest::skip()) { load(nullptr); }

// record:
// exit 1
// $ sensorium info last
// + warns.*passed
// + odd.*FAILED
// + must fail.*FAILED
// + doctest_cases.cc:@odd.*CHECK\( half\(7\) == 4 \) with values: 3 == 4
// - half\(1\)
// $ cmake-sensorium run --case warns app && sensorium grep last half --kind CALL
// + half\(n=1\)
// + matches: 1$
// The case ends inside doctest's signal handler, and the crash is still its own.
// $ cmake-sensorium run app -- --no-skip --test-case=crashes >/dev/null; sensorium failures last
// + (?s)failed \(1\):\s+crashes .*SIGSEGV at doctest_cases.cc:@load$
