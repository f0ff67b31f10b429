#include "test/unit/driver/shop_project.h"

namespace sensorium::driver {

ShopTest::ShopTest() {
  Write("shop.h", R"(#pragma once
    namespace shop {
    inline int tax(int cents) {
      int due = cents / 10;
      return due;
    }
    int price(int count);
    int total(int count);
    }
  )");
  Write("price.cc", R"(#include "shop.h"
    int shop::price(int count) {
      int cents = 30 * count;
      return cents;
    }
  )");
  Write("total.cc", "#include \"shop.h\"\nint shop::total(int n) { return tax(price(n)); }\n");
  Write("main.cc", "#include \"shop.h\"\nint main() { return shop::total(1); }\n");
}

void ShopTest::WriteShop(const std::string& before, const std::string& after) const {
  WriteProject("CXX", before + R"(
    add_library(shop price.cc total.cc)
    add_executable(app main.cc)
    target_link_libraries(app PRIVATE shop)
    add_test(NAME app COMMAND app)
  )" + after);
}

std::string ShopTest::Ask(const std::string& arguments) const {
  const Outcome outcome = Shell("sensorium " + arguments);
  EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.out << outcome.err;
  return outcome.out;
}

void ShopTest::ExpectRecorded(Arguments options) const {
  options.insert(options.begin(), "test");
  const Outcome outcome = Driver(options);
  ASSERT_EQ(outcome.status, 8) << outcome.out << outcome.err;
  ExpectCallsInLastTrace();
}

void ShopTest::ExpectCallsInLastTrace() const {
  EXPECT_THAT(Ask("tree last --depth 9"),
              AllOf(HasSubstr("shop::total(n=1) -> 3"), HasSubstr("shop::price(count=1) -> 30"),
                    HasSubstr("shop::tax(cents=30) -> 3")));
}

void ShopTest::ExpectRefocused() const {
  EXPECT_THAT(Ask("refocus last --focus tax --focus price.cc:price"), HasSubstr("MATCH"));
  EXPECT_THAT(Ask("grep last = --kind LINE"), AllOf(HasSubstr("cents=30"), HasSubstr("due=3")));
}

}  // namespace sensorium::driver
