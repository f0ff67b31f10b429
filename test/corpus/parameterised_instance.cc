// Question: why does only one of the hexadecimal strings parse wrongly?
// Answer: digit_value does not know capitals: it gives 22 for the 'F' of "1F".
// Cause: digit_value

#include <gtest/gtest.h>

#include <string>

int digit_value(char digit) { return digit >= 'a' ? digit - 'a' + 10 : digit - '0'; }

int parse_hex(const std::string& text) {
  int value = 0;
  for (char digit : text) value = value * 16 + digit_value(digit);
  return value;
}

struct Sample {
  const char* text;
  int value;
};

class Hex : public testing::TestWithParam<Sample> {};

TEST_P(Hex, Parses) {
  EXPECT_EQ(parse_hex(GetParam().text), GetParam().value);  // @check
}

INSTANTIATE_TEST_SUITE_P(Bytes, Hex,
                         testing::Values(Sample{"10", 16}, Sample{"ff", 255}, Sample{"1F", 31},
                                         Sample{"7e", 126}));

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + Bytes/Hex\.Parses/2
// + (L|:)@check\b
// + parse_hex\(text="1F"\) -> 38
// + digit_value\(digit='F'\) -> 22
// $ sensorium failures last
// + failed \(1\)
// - Parses/[013]
// $ cmake-sensorium test --case Bytes/Hex.Parses/1
// $ sensorium doctor last
// exit 1
