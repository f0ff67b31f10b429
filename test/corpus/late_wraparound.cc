// Question: why is a packet rejected after two million were accepted?
// Answer: the sequence number has 21 bits, and is_newer does not expect 0 to follow 2097151.
// Cause: is_newer

#include <gtest/gtest.h>

unsigned next_sequence(unsigned sequence) { return (sequence + 1) & 0x1fffff; }

bool is_newer(unsigned sequence, unsigned latest) { return sequence > latest; }

class Receiver {
 public:
  bool accept(unsigned sequence) {
    if (!is_newer(sequence, latest_)) return false;
    latest_ = sequence;
    return true;
  }

 private:
  unsigned latest_ = 0;
};

TEST(Receiver, AcceptsALongStream) {
  Receiver receiver;
  unsigned sequence = 0;
  for (int sent = 0; sent < 3'000'000; ++sent) {
    sequence = next_sequence(sequence);
    ASSERT_TRUE(receiver.accept(sequence));  // @check
  }
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + Receiver\.AcceptsALongStream
// + (L|:)@check\b
// + next_sequence\(sequence=2097151\) -> 0
// + is_newer\(sequence=0, latest=2097151\) -> false
// - \b10000\b
// $ sensorium info last
// + 2,?097,?152x .*is_newer
