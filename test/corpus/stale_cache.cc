// Question: why does the route keep its length when a leg is added?
// Answer: add_leg leaves the cached 12 in place, so sum_legs runs only once.
// Question: did length ever answer from the cache after a second leg? And in the other case?
// Answer: once, with 12; never in the case of the empty route.
// Cause: Route::add_leg

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <numeric>
#include <optional>
#include <vector>

int sum_legs(const std::vector<int>& legs) { return std::accumulate(legs.begin(), legs.end(), 0); }

class Route {
 public:
  void add_leg(int km) { legs_.push_back(km); }

  int length() {
    if (!cached_) cached_ = sum_legs(legs_);
    return *cached_;
  }

 private:
  std::vector<int> legs_;
  std::optional<int> cached_;
};

TEST_CASE("an empty route has no length") { CHECK(Route().length() == 0); }

TEST_CASE("a route grows") {
  Route route;
  route.add_leg(12);
  CHECK(route.length() == 12);
  route.add_leg(7);
  CHECK(route.length() == 19);  // @check
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + a route grows
// + (L|:)@check\b
// + Route::length\(.*cached_=12.*\) -> 12
// $ sensorium grep last sum_legs --kind CALL --task 'a route grows'
// + matches: 1\b
// $ sensorium frame last --fn Route::length --nth 2 --task 'a route grows'
// + legs_=.*\[12, 7\], cached_=12
// + children: \(none\)
// $ sensorium watch last --at Route::length --expr 'legs_.size() == 2 && cached_ != nullopt' --task 'a route grows'
// + ^sites: 2 +evaluated: 2 +hits: 1\b
// + HIT .*cached_=12
// $ sensorium watch last --at Route::length --expr 'legs_.size() == 2' --task 'an empty route has no length'
// exit 1
// $ sensorium flow last --object Route::add_leg:this --task 'a route grows'
// 2x CALL +Route::length
