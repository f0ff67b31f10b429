// Clang works out both arms of a `?:` when they are constants. Only the one taken is a call.
#include <cstdio>

constexpr int taken(int n) { return n * 2; }
constexpr int untaken(int n) { return n * 3; }

int plain(bool other) { return other ? untaken(1) : taken(1); }
int nested(bool other) { return !other ? taken(2) + 1 : other ? untaken(2) : untaken(3); }
constexpr int both_ways(bool other) { return other ? untaken(4) : taken(4); }
template <typename T>
T generic(bool other) {
  return other ? untaken(5) : taken(5);
}
struct Member {
  explicit Member(bool other) : n(other ? untaken(6) : taken(6)) {}
  int n;
};
static_assert(both_ways(true) == 12);

int main(int argc, char**) {
  const bool other = argc > 1;
  const auto lambda = [&] { return other ? untaken(7) : taken(7); };
  char sized[both_ways(false)];
  std::printf("%d %d %d %d %ld %d %d %zu\n", plain(other), nested(other), both_ways(other),
              generic<int>(other), generic<long>(other), Member(other).n, lambda(), sizeof sized);
}

// Coverage walks the changed body too.
// cmake: target_compile_options(app PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fprofile-instr-generate -fcoverage-mapping>)
// cmake: target_link_options(app PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fprofile-instr-generate>)
// variants: O0 O2 other-clang
// record:
// $ sensorium tree last
// 7x  taken\(
// - untaken
// record: --focus '*' -- other
// $ sensorium tree last
// 7x untaken\(
// -  taken\(
