// Calls that only the journal took have the counts, hashes, lines and values that they have when
// each is stored, whatever comes between them.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <thread>

std::jmp_buf landing;

int leaf(int n) { return n % 7; }
int wide(int a, int b, int c, int d, int e, int f) { return leaf(a + b + c + d + e + f); }
int tree(int n) {
  if (n < 2) return leaf(n);
  const int left = tree(n - 1);
  return left + tree(n - 2);
}
int chain(int n) { return n == 0 ? 0 : leaf(chain(n - 1) + n); }
int thrower(int n) { return n == 0 ? throw n : leaf(thrower(n - 1)); }
int jumper(int n) {
  if (n == 0) std::longjmp(landing, 1);
  return leaf(jumper(n - 1));
}
bool before(int left, int right) { return leaf(left) < leaf(right); }
void handle(int signal) { leaf(signal); }

void mixed(int round) {
  int values[] = {round, 5, 3, 1};
  std::sort(values, values + 4, before);
  tree(round % 9);
  wide(round, 1, 2, 3, 4, 5);
  try {
    if (round % 53 == 0) thrower(round % 4);
  } catch (int) {
    leaf(round);
  }
  if (round % 59 == 0) {
    if (setjmp(landing) == 0) jumper(round % 4);
  }
  if (round % 61 == 0) raise(SIGUSR1);
}

void rounds(int count) {
  for (int round = 0; round < count; ++round) mixed(round);
}

int forks(int depth) {
  if (depth > 0) return leaf(forks(depth - 1));
  if (fork() == 0) rounds(3'000);
  wait(nullptr);
  return 0;
}

int ends(int fatal) {
  rounds(30);
  if (fatal != 0) raise(fatal);  // @fatal
  return 0;
}

int main(int, char** arguments) {
  std::signal(SIGUSR1, handle);
  rounds(3'000);
  // The second is too deep for a token.
  for (const int depth : {3'000, 70'000}) chain(depth);
  // Each takes the journal that an earlier one gave back.
  for (int count = 500; count < 504; ++count) std::thread(rounds, count).join();
  for (int count = 0; count < 20; ++count) ends(0);
  if (arguments[1][0] == 'f') return forks(3);
  return ends(std::atoi(arguments[1]));  // @ends
}

// variants: O0 O2 static
// SIGKILL leaves entries for the converter to settle, and SIGABRT has the runtime copy them.
// $ for end in 9 6 fork; do for retain in cases all; do bash ../describe.sh $retain $end > $retain-$end; done; diff cases-$end all-$end || exit; done
// $ cat cases-9
// 5x ^hash\|
// + ^by\|leaf\|before\|\d+$
// + ^RETURN +wide -> 2\nRETURN +mixed -> void\nRETURN +rounds -> void\nline\|
// + ^stack journal.cc:@fatal\nstack journal.cc:@ends$
// $ grep -c '^CALL' cases-6; grep -c '^hash' cases-fork
// + ^19\d\d\n6$
// $ SENSORIUM_DIR=store-cases-9 sensorium info last
// + ^TRUNCATED: [2-4]\d{5} call
// $ cmake-sensorium run app -- 0
