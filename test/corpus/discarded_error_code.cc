// Question: why does an order for nine go through with five in stock?
// Answer: take fails, reserve passes its error on, and rush_order discards it. The same error in
// place_order is checked, and must not be accused.

#include <cstdio>
#include <system_error>

struct Stock {
  int count = 5;

  std::error_code take(int wanted) {
    if (wanted > count) return std::make_error_code(std::errc::result_out_of_range);
    count -= wanted;
    return {};
  }
};

std::error_code reserve(Stock& stock, int wanted) { return stock.take(wanted); }

bool place_order(Stock& stock, int wanted) {
  if (reserve(stock, wanted)) return false;
  return true;
}

bool rush_order(Stock& stock, int wanted) {
  reserve(stock, wanted);  // @discard
  return true;
}

int main() {
  Stock stock;
  const int accepted = place_order(stock, 8) + rush_order(stock, 9);
  std::printf("%d accepted\n", accepted);
  return accepted;
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium doctor
// - --test-fn
// + take\(.*wanted=9\) -> error_code\{generic:34\}
// + (?i)swallowed.*rush_order
// $ sensorium exceptions last
// 1x SWALLOWED .*rush_order L@discard\b
// - SWALLOWED .*place_order
// + ^dispositions: swallowed 1,? ambiguous 1$
