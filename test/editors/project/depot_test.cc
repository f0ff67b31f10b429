#include "src/depot.h"

#include <gtest/gtest.h>

#include <thread>

TEST(Depot, ChargesByWeight) {
  EXPECT_EQ(Invoice({{"a", 100}}), 300);
  EXPECT_EQ(Invoice({{"b", 900}}), 700);
}

TEST(Depot, CountsOnAThread) {
  long sum = 0;
  std::thread([&sum] { sum = Count(3000); }).join();  // @join
  EXPECT_EQ(sum, 4498500);
}

TEST(Depot, KnowsZones) {
  Zone(1200);   // @near
  Zone(12000);  // @far
}

TEST(Depot, HalfAKiloIsHeavy) {
  const std::vector<Parcel> parcels = {{"\x1b[2J[x](http://e) {0}", 100}, {"air", 0}, {"tea", 500}};
  EXPECT_EQ(Invoice(parcels), 1000) << parcels[0].label;  // @check
}
