// Rows keep what a call used, and say once what happened many times.
#include <cstring>

struct Article {
  int number = 40117, aisle = 12, shelf = 3, reserved = 140, minimum = 500;
  const char* supplier = "the northern works of the old company";
  const char* country = "a land that lies a long way from here";
  const char* label = nullptr;
  int width_mm = 80, height_mm = 12, depth_mm = 12, weight_grams = 45, price_cents = 35;
  int tax_percent = 20, quantity = 2500;

  int Stock() const { return quantity; }
  void Tax(int percent) { tax_percent = percent; }
  bool IsCalled(const char* wanted) const { return std::strcmp(label, wanted) == 0; }
};

bool ready(int port) { return port == 0; }
void pause() {}
int differ(int n) { return n; }

void test_poll() {
  for (int tries = 0; tries < 300; ++tries) ready(80), pause();
  for (int n = 0; n < 5; ++n) differ(n);
}

void test_long() {
  for (int n = 0; n < 120000; ++n) differ(n);
}

int main(int argc, char**) {
  Article bolt;
  bolt.Stock();
  bolt.Tax(7);
  test_poll();
  if (argc > 1) return bolt.IsCalled("bolt");
  test_long();
}

// record: --test-fn 'test_*'
// $ sensorium tree last --task test_poll
// 1x ready\(port=80\) -> false  \[×300 in turn, the last f\d+\]
// 5x differ\(
// - TRUNCATED
// $ sensorium grep last n=3 --task test_poll
// - TRUNCATED
// $ sensorium tree last --task test_long --limit 3
// + TRUNCATED
// $ sensorium grep last Article::Stock --kind CALL
// + ^e\d+ CALL +Article::Stock\(this=Article#\d+\{.{0,150}quantity=2500, \.\.\.\}\)$
// $ sensorium grep last 'a long way' --fn Stock
// + country="a land that lies a long way from here"
// $ sensorium frame last --fn short_answers.cc:Article::Tax
// + supplier=.*label=nullptr.*quantity=2500\}
// $ sensorium grep last CALL --fn Article
// + ^matches: 2$

// record: -- crash
// exit 139
// $ sensorium doctor
// + IsCalled\(this=.*label=nullptr
