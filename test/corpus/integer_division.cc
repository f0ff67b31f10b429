// Question: why is a download that has three of its four parts at 0 percent?
// Answer: fraction divides two integers, and returns 0.0 for 3 of 4.
// Cause: fraction

#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

double fraction(int done, int total) { return done / total; }

struct Download {
  int received = 0;
  int parts = 4;

  double percent() const { return 100 * fraction(received, parts); }
};

TEST_CASE("a new download shows nothing") { REQUIRE(Download().percent() == 0); }

TEST_CASE("progress follows the parts") {
  Download download;
  SECTION("all of them") {
    download.received = 4;
    REQUIRE(download.percent() == 100);
  }
  SECTION("most of them") {
    download.received = 3;
    REQUIRE(download.percent() == 75);  // @check
  }
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// - for options
// + progress follows the parts
// + (L|:)@check\b
// + fraction\(done=3, total=4\) -> 0\.0
// $ sensorium failures last
// + failed \(1\)
// - a new download
