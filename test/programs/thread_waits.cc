// What each thread of a hung program waits for, and who holds it.
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>

struct Account {
  int cents = 0;
  std::mutex lock;
};

struct Inbox {
  std::mutex lock;
  std::condition_variable filled;
};

std::mutex abandoned;
std::mutex twice;
std::timed_mutex patient;
std::shared_mutex catalogue;
sem_t tickets;
std::atomic<int> locked_one;

void transfer(Account& from, Account& to) {
  std::lock_guard first(from.lock);
  ++locked_one;
  while (locked_one < 2) std::this_thread::yield();
  std::lock_guard second(to.lock);
}

void receive(Inbox& inbox) {
  std::unique_lock lock(inbox.lock);
  inbox.filled.wait(lock, [] { return false; });
}

void start(void (*work)()) { std::thread(work).detach(); }

int main(int argc, char**) {
  if (argc > 1) return usleep(1'200'000);
  Account alice, bob;
  Inbox inbox;
  std::thread paying([&] { transfer(alice, bob); });
  std::thread repaying([&] { transfer(bob, alice); });
  std::thread receiving([&] { receive(inbox); });
  std::thread([] { abandoned.lock(); }).join();
  catalogue.lock();
  sem_init(&tickets, 0, 0);
  start([] { abandoned.lock(); });
  start([] {
    twice.lock();
    twice.lock();
  });
  start([] {
    patient.lock();
    (void)patient.try_lock_for(std::chrono::hours(1));
  });
  start([] { catalogue.lock_shared(); });
  start([] { sem_wait(&tickets); });
  start([] { sleep(3600); });
  start([] {
    std::promise<int> never;
    never.get_future().wait();
  });
  start([] {
    int ends[2];
    if (pipe(ends) == 0) (void)!read(ends[0], ends, 1);
  });
  start([] { pclose(popen("exec sleep 60", "r")); });
  paying.join();
}

// variants: O2
// $ cmake-sensorium build && echo 'timeout 100 sh -c "until $1; do sleep 0.05; done"' > await
// $ (cmake-sensorium run --stop-after 300 app; echo "status $?") > log 2>&1 &
// $ bash await 'test $(sensorium anatomy | grep -Ec "^    (waits|sleeps)") = 13'
// $ sensorium anatomy $(cmake-sensorium snapshot)
// + thread main .*\n    waits to join thread main/#1( \(when last sampled\))?$
// + thread main/#1 .*\n    waits for the mutex Account#\d+\.lock at 0x\w+, held by thread main/#2; a deadlock: main/#1 -> main/#2 -> main/#1
// + thread main/#2 .*\n    waits for the mutex Account#\d+\.lock at 0x\w+, held by thread main/#1; a deadlock: main/#2 -> main/#1 -> main/#2
// + waits for the condition variable Inbox#\d+\.filled at 0x
// + waits for the mutex abandoned at 0x\w+, held by thread main/#4, which has ended
// + waits for the mutex twice at 0x\w+, held by itself; a deadlock
// + waits for the mutex patient at 0x\w+, held by itself, with a time limit
// 3x a deadlock
// + waits for the read-write lock catalogue at 0x\w+, held by thread main\b
// + waits for the semaphore tickets at 0x
// + ^    sleeps
// + waits for a future
// + waits to read descriptor \d+, a pipe
// + waits for its child, pid \d+

// Killed without warning, as by ctest, it has the launcher's last sample.
// $ bash await 'grep -rqs has_timeout.:true --include=*.waits "$SENSORIUM_DIR"'
// $ pid=$(sensorium anatomy | awk '/^run/ {print $4}'); kill -KILL $(cat /proc/$pid/task/*/children) $pid
// $ bash await 'grep -q status log' && sensorium anatomy last
// + waits for the mutex patient .* \(when last sampled\)$
// $ cmake-sensorium run --stop-after 3 app; sensorium anatomy last
// + ^    waits to join thread main/#1$
// + held by thread main/#2; a deadlock: main/#1 -> main/#2 -> main/#1$

// A sample says nothing of a program that went on to its end.
// $ cmake-sensorium run app -- ends; sensorium anatomy last
// - sleeps
