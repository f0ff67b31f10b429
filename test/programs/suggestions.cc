// Every command that an answer suggests runs as printed, whatever the names in it need of quoting.
#include <stdio.h>
#include <stdlib.h>

template <typename T>
struct Box {
  bool operator<(const Box& other) const {
    const bool less = value < other.value;
    return less;
  }
  T value;
};

int hot(int n) { return n; }
int cold(int n) { return n; }
void check(int n) {
  if (n % 2 == 0) throw n;
}

void test_long() {
  const int odd_one = getenv("FAIL") != nullptr ? 100500 : -1;
  for (int n = 0; n < 101000; ++n) n % 2 != 0 || n == odd_one ? hot(n) : cold(n);
}
void test_short() {
  for (int n = 0; n < 6; ++n) {
    try {
      check(n);
    } catch (int) {
    }
  }
  if (Box<long>{1} < Box<long>{getenv("FAIL") != nullptr ? 2 : 0}) abort();
}

int main() {
  test_long();
  test_short();
}

// cmake: add_test(NAME "it's (a) test" COMMAND app "two words")
// $ cmake-sensorium test -R 'a. test' --test-fn 'test_*' 2> answers && ls $SENSORIUM_DIR/traces/* > passed
// $ FAIL=1 cmake-sensorium test -R 'a. test' --test-fn 'test_*' 2>> answers
// exit 8
// $ for question in doctor 'tree last --limit 3' 'tree last --depth 1' "frame last --fn Box::operator<" 'grep last check --limit 1' 'grep last n=99999 --task test_long' 'exceptions last --limit 1' 'failures last' 'watch last --at Box --expr less' "diff $(<passed) last" "diff $(<passed) last --task test_long" "diff $(<passed) last --task test_short --values" 'diff last --task test_long --against test_short' 'refocus last --task test_short --focus Box'; do sensorium $question; done >> answers 2>&1; true
// $ bash ../follow.sh answers
// - ^exit (2|12[67]):
// + ^exit 0: sensorium doctor
// + ^exit 0: sensorium tree \S+ --around
// + ^exit 0: sensorium grep \S+ check --limit 1 --after
// + ^exit 0: sensorium exceptions .* --limit 2
// + ^exit 1: sensorium diff .* --task test_short --values
// + ^exit [08]: cd .* && cmake-sensorium test .*--case test_long
// + ^exit \d: .* --focus 'Box::operator<'
// + ^exit \d: sensorium refocus
