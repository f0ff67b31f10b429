// Question: why is the mock mailer never asked to send the reminder?
// Answer: is_overdue has its comparison reversed, and is false for day 45 of an invoice due on 30.
// Cause: is_overdue

#include <gmock/gmock.h>

struct Invoice {
  int number;
  int due_day;
};

class Mailer {
 public:
  virtual ~Mailer() = default;
  virtual void remind(int number) = 0;
};

bool is_overdue(const Invoice& invoice, int today) { return today < invoice.due_day; }

void chase(const Invoice& invoice, int today, Mailer& mailer) {
  if (is_overdue(invoice, today)) mailer.remind(invoice.number);
}

class MockMailer : public Mailer {
 public:
  MOCK_METHOD(void, remind, (int number), (override));
};

TEST(Reminders, GoOutWhenLate) {
  MockMailer mailer;
  EXPECT_CALL(mailer, remind(812));  // @expect
  chase({.number = 812, .due_day = 30}, 45, mailer);
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gmock_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + Reminders\.GoOutWhenLate
// + (L|:)@expect\b
// + never called
// + is_overdue\(invoice=.*due_day=30.*today=45\) -> false
