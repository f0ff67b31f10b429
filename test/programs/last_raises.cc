// The throw that fails a test is kept with its stack, however many came from its line before.
#include <gtest/gtest.h>

#include <future>
#include <stdexcept>
#include <string>

void parse(int n) { throw std::runtime_error("bad " + std::to_string(n)); }  // @throw
void load(int n) { parse(n); }
int leaf(int n) { return n; }

void wear_out() {
  for (int n = 0; n < 110'000; ++n) leaf(n);
  for (int n = 0; n < 1500; ++n) EXPECT_ANY_THROW(load(n));
}

// Its calls push the throwing ones out of the ring.
struct Busy {
  ~Busy() {
    for (int n = 0; n < 3000; ++n) leaf(n);
    EXPECT_ANY_THROW(load(0));
  }
};

TEST(Parser, Rejects) {
  wear_out();
  const Busy busy;
  load(-1);
}

TEST(Parser, RejectsOnAThread) {
  wear_out();
  std::async(std::launch::async, load, -2).get();
}

TEST(Parser, PassesAfterwards) { wear_out(); }

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium run app > /dev/null
// exit 1
// $ sensorium doctor last --task Parser.Rejects
// + RAISE .*bad -1.* L@throw\b
// + load\(n=-1\)
// $ sensorium grep last 'bad -2' --kind RAISE
// + parse .* L@throw\b
