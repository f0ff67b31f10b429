#include "checkout.h"

#include <gtest/gtest.h>

TEST(Checkout, SmallOrderPaysShipping) { EXPECT_EQ(shop::Total({{"mug", 1200, 1}}), 1695); }

TEST(Checkout, MediumOrderShipsFree) { EXPECT_EQ(shop::Total({{"mug", 1200, 5}}), 6000); }

TEST(Checkout, LargeOrderGetsTheDiscount) {
  EXPECT_EQ(shop::Total({{"kettle", 7200, 1}, {"mug", 1200, 4}}), 10800);
}
