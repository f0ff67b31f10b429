// Overloads are different functions, stored or not, and a new one that is never called changes nothing.
#include <cstdlib>

int price(int cents) { return cents; }
#ifndef ALONE
int price(double euros) { return static_cast<int>(euros * 100); }
#endif

int main() {
  const bool swapped = std::getenv("SWAPPED") != nullptr;
  const bool late = std::getenv("LATE") != nullptr;
  for (int round = 0; round < (late ? 200'000 : 1); ++round) {
    const bool other = swapped && round == (late ? 150'000 : 0);
    if (other) price(2.0);
    price(2);
    if (late && !other) price(2.0);
  }
}

// $ id() { grep -oE -m1 '[0-9]{8}-[0-9]{6}-[0-9a-f]{6}'; }; cmake-sensorium run app 2>&1 | id > a; LATE=1 cmake-sensorium run app 2>&1 | id > late
// $ SWAPPED=1 cmake-sensorium run app && sensorium diff $(<a) last
// exit 1
// + A: .* CALL +price\(int\) .*\n  B: .* CALL +price\(double\)
// $ SWAPPED=1 LATE=1 cmake-sensorium run app && sensorium diff $(<late) last
// exit 1
// + DIVERGED
// $ cmake-sensorium run -D CMAKE_CXX_FLAGS='-DALONE -w' app && sensorium diff $(<a) last
// + verdict: MATCH
// $ SWAPPED=1 cmake-sensorium run -D CMAKE_CXX_FLAGS='-DALONE -w' app && sensorium diff $(<a) last
// exit 1
// $ cmake-sensorium build && cmake-sensorium exec -- sh -c '../build.sensorium/app && echo "// later" >> ../diff_overloads.cc'
// $ sqlite3 "$(ls -t "$SENSORIUM_DIR"/traces/*.db | head -1)" "SELECT value FROM meta WHERE key = 'source_hashes'" | grep "$(head -n -1 ../diff_overloads.cc | sha256sum | cut -c-64)"
