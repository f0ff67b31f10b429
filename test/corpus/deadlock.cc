// Question: what are the threads waiting for when ctest kills the test?
// Answer: each other. The transfers of 10 and of 25 each hold their source's lock and want the
// other's, on the same line.
// Cause: transfer

#include <latch>
#include <mutex>
#include <thread>

struct Wallet {
  int coins = 100;
  std::mutex lock;
};

// Makes the unlucky schedule certain.
std::latch both_started(2);

void transfer(Wallet& from, Wallet& to, int amount) {
  const std::lock_guard first(from.lock);
  both_started.arrive_and_wait();
  const std::lock_guard second(to.lock);  // @wait
  from.coins -= amount;
  to.coins += amount;
}

int main() {
  Wallet home;
  Wallet travel;
  std::thread outward([&] { transfer(home, travel, 10); });
  std::thread back([&] { transfer(travel, home, 25); });
  outward.join();  // @join
  back.join();
}

// cmake: set_tests_properties(app PROPERTIES TIMEOUT 2)
// $ cmake-sensorium test --timeout-scale 1
// exit 8
// $ sensorium doctor
// + INCOMPLETE
// 1x transfer\(.*amount=10\)
// 1x transfer\(.*amount=25\)
// + (L|:)@wait\b
// $ sensorium tree last
// 2x transfer\(.*\(open\) at L@wait\b
// + main\(\) \(open\) at L@join\b
// $ sensorium explain --seconds 3
// + ^thread main/#1 waits for the mutex .*, held by thread main/#2; a deadlock
// + ^thread main/#2 waits for the mutex .*, held by thread main/#1; a deadlock
// + ^  1\. transfer at
