// Question: why is a withdrawal of 30 refused from an account that the fixture gave 100?
// Answer: SetUp deposits before it opens the account, so the deposit returns false.

#include <gtest/gtest.h>

class Account {
 public:
  void open() { is_open_ = true; }

  bool deposit(int amount) {
    if (is_open_) balance_ += amount;
    return is_open_;
  }

  bool withdraw(int amount) {
    if (!is_open_ || amount > balance_) return false;
    balance_ -= amount;
    return true;
  }

 private:
  bool is_open_ = false;
  int balance_ = 0;
};

class FundedAccount : public testing::Test {
 protected:
  void SetUp() override {
    account_.deposit(100);
    account_.open();
  }

  Account account_;
};

TEST_F(FundedAccount, RefusesAnOverdraft) { EXPECT_FALSE(account_.withdraw(500)); }

TEST_F(FundedAccount, PaysOut) {
  EXPECT_TRUE(account_.withdraw(30));  // @check
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + FundedAccount\.PaysOut
// + (L|:)@check\b
// + withdraw\(.*balance_=0.*amount=30\) -> false
// + deposit\(.*is_open_=false.*amount=100\) -> false
// $ sensorium tree last --task FundedAccount.PaysOut
// + (?s)FundedAccount::SetUp.*Account::deposit.*Account::open.*Account::withdraw
// - amount=500
