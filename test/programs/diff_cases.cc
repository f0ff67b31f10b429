// Cases and threads are compared by name, initialisers where both runs have them, and two cases by
// what lies under their roots.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int rate(int cents);

struct Order {
  int cents;
  void* address;
};

int load() { return getenv("CACHED") != nullptr ? 0 : rate(0); }
int table() {
  static const int loaded = load();
  return loaded;
}
int price(const Order& order) { return rate(order.cents) + table(); }
void* pack(void* /*unused*/) {
  return getenv("SLOW") != nullptr && rate(1) > 0 ? &environ : nullptr;
}

void sell(int cents) {
  price({cents, &cents});
  pthread_t packer;
  pthread_create(&packer, nullptr, pack, nullptr);
  pthread_join(packer, nullptr);
}
void test_small() {
  [] { sell(5); }();
}
void test_large() {
  [] { sell(900); }();
}
void test_other() {
  [] { table(); }();
}

int main() {
  const bool swapped = getenv("SWAPPED") != nullptr;
  (swapped ? test_large : test_small)();
  (swapped ? test_small : test_large)();
  test_other();
}

// cmake: target_sources(app PRIVATE ${RATE} $<$<NOT:$<BOOL:${RATE}>>:rate.cc>)
// $ cmake-sensorium run --test-fn 'test_*' app && ls $SENSORIUM_DIR/traces/* > a
// $ SWAPPED=1 cmake-sensorium run --test-fn 'test_*' app && sensorium diff $(<a) last --values
// + verdict: MATCH .* 3 task stream\(s\) and 2 other thread\(s\)$
// + ^initialisers: 1 ran on both sides
// + ^values: no argument or result differs
// $ sensorium diff $(<a) last --task test_small
// + verdict: MATCH .* 1 task stream\(s\) and 1 other thread\(s\)$
// + 1 ran on one, and were not$
// $ sensorium diff last --task test_small --against test_large
// + verdict: MATCH .* and 1 other thread\(s\)$
// $ sensorium diff last --task test_small --against test_large --values
// exit 1
// + ^  A: .* CALL +sell .* cents=5\n  B: .* cents=900$
// $ sensorium diff last --task test_small --against test_large --values --json
// exit 1
// + "verdict": ?"DIVERGED"(.|\n)*"place": ?"cents"
// $ sensorium diff last --task test_small --against test_other --context 1
// exit 1
// + ^verdict: DIVERGED at causal step 1\n  common .*test_small::<lambda#1>.*\n  A: .* sell .*\n  B: .* table
// $ sensorium diff $(<a) last --task test_smal
// exit 3
// + REFUSED(.|\n)*no task named 'test_smal'; it has test_large, test_other, test_small$
// $ SLOW=1 cmake-sensorium run --test-fn 'test_*' app && sensorium diff $(<a) last
// exit 1
// + DIVERGED at causal step 1 in thread main/test_small#1$
// + ^threads, by name and hash: 0 the same, 2 with other calls$
// - only in
// $ sensorium diff $(<a) last --task test_other
// $ CACHED=1 cmake-sensorium run --test-fn 'test_*' app && sensorium diff $(<a) last
// exit 1
// + DIVERGED in an initialiser$
// + other calls under: .*table
// $ cp ../rate.cc ../moved.cc && cmake-sensorium run -D RATE=moved.cc --test-fn 'test_*' app && sensorium diff $(<a) last
// exit 1
// + A: .* rate  \(rate.cc\)\n  B: .* rate  \(moved.cc\)$
// $ sensorium diff $(<a) last --ignore-moves
// + verdict: MATCH modulo location
// + moved: rate  rate.cc -> moved.cc$
