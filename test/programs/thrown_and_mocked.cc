// A failure that GoogleTest gives no line has the test's, with the stack at the throw or the call.
#include <gmock/gmock.h>

struct BadDigit : std::exception {
  ~BadDigit() override {}
  const char* what() const noexcept override { return "bad digit"; }
};

int digit(char letter) {
  if (letter < '0' || letter > '9') throw BadDigit();  // @throw
  return letter - '0';
}

struct Mailer {
  virtual void remind(int number, int days) = 0;
};
struct MockMailer : Mailer {
  MOCK_METHOD(void, remind, (int, int), (override));
};

int due_days() { return 300; }
int next_number(int last) { return last + 1; }
void chase(Mailer& mailer, int last) {
  mailer.remind(next_number(last), due_days());  // @remind
}

TEST(Thrown, Escapes) {
  digit('1');
  digit('x');  // @escapes
}
TEST(Thrown, InACheck) {
  EXPECT_NO_THROW(digit('y'));  // @check
}
TEST(Thrown, AsExpected) {
  EXPECT_THROW(digit('z'), BadDigit);
  EXPECT_EQ(2, 3);  // @later
}
TEST(Mocked, WrongArgument) {
  MockMailer mailer;
  EXPECT_CALL(mailer, remind(1, 2)).Times(testing::AtMost(1));
  EXPECT_CALL(mailer, remind(812, 300));
  EXPECT_CALL(mailer, remind(3, 4)).Times(testing::AtMost(1));
  chase(mailer, 812);
}
TEST(Mocked, TooOften) {
  MockMailer mailer;
  EXPECT_CALL(mailer, remind(812, 300)).Times(0);  // @expect
  chase(mailer, 811);
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gmock_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor --task Thrown.Escapes
// + FAILED Thrown.Escapes: assertion at thrown_and_mocked.cc:@escapes$
// + (?s)stack at the throw.*digit\(letter='x'\) at thrown_and_mocked.cc:@throw\b
// $ sensorium doctor --task Thrown.InACheck
// + FAILED Thrown.InACheck: assertion at thrown_and_mocked.cc:@check$
// + (?s)stack at the throw.*digit\(letter='y'\) at thrown_and_mocked.cc:@throw\b
// $ sensorium doctor --task Thrown.AsExpected
// + assertion at thrown_and_mocked.cc:@later$
// - thrown:|at the throw
// $ sensorium doctor --task Mocked.WrongArgument
// + FAILED Mocked.WrongArgument: assertion at thrown_and_mocked.cc:@remind$
// + returning directly\.\n.*Expected arg #0: is equal to 812\n.*Actual: 813\n.*Function call
// + ^\* f\d+ e\d+ next_number\(last=812\) -> 813
// - ^\* .*due_days
// $ sensorium doctor --task Mocked.TooOften
// + assertion at thrown_and_mocked.cc:@expect$
// + chase\(.*last=811\) at thrown_and_mocked.cc:@remind$
