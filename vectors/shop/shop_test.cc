#include "shop.h"

#include <gtest/gtest.h>

TEST(Parse, RejectsLetters) { EXPECT_THROW(shop::ParseCents("x1"), std::invalid_argument); }

TEST(Cart, TakesTenPercentOff) {
  shop::Cart cart(shop::Tier::kMember);
  cart.Add(1800);
  EXPECT_EQ(cart.Total(10), 1620);
}
