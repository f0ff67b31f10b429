// `why` through out-parameters, elements, members, globals, hidden names and a long loop.
#include <cstdio>
#include <vector>

int rate = 0;
void configure(int percent) {
  rate = percent + 1;  // @rate
}
void split(int whole, int* half) {
  *half = whole / 2;  // @half
}
struct Meter {
  void add(int amount) {
    level += amount;  // @level
  }
  int level = 100;
};

int bill(int units) {
  int part = 0;
  split(units, &part);
  int table[3] = {0, 0, 0};
  int slot = 1;
  table[slot] = part + rate;  // @slot
  table[2] = 7777;
  {
    int slot = 2;
    std::printf("%d\n", slot);
  }
  Meter meter;
  meter.add(table[slot]);
  int due = meter.level;  // @due
  return due;
}

int sum(int count) {
  std::vector<int> seen;
  seen.push_back(count);  // @push
  int total = seen[0];
  for (int i = 0; i < count; ++i) total += i;
  return total;
}

int next(int n) { return n + 1; }
int pair(int seed) {
  int fixed = next(1), varied = next(seed);
  return fixed;
}

int main() {
  pair(6543);
  configure(8);
  std::printf("%d %d\n", bill(40), sum(500));
}

// record:
// $ sensorium why last $(sensorium grep last 'bill ->' | grep -oE '^e[0-9]+') result
// + ^result=129 +<- returned by
// + refocus \S+ --focus bill$
// $ sensorium why last $(sensorium grep last 'bill ->' | grep -oE '^e[0-9]+') due
// exit 3
// record: --focus bill --focus split --focus Meter --focus configure --focus sum --focus next --focus pair
// $ sensorium why last $(sensorium grep last 'bill ->' | grep -oE '^e[0-9]+') result
// + due=129 +<- written by e\d+ LINE bill L@due  at\b
// + this->level=129 +<- written by .* L@level  at\b
// + table\[1\]=29 +<- written by .* L@slot  at\b
// + half=20 +<- written by .* L@half  at\b
// + rate=9 +<- written by .* L@rate +\[matched by value alone\]  at\b
// + units=40 +<- passed to
// + refocus \S+ --focus main$
// - 7777|slot=2
// $ sensorium why last $(sensorium grep last 'sum ->' | grep -oE '^e[0-9]+') total --limit 10
// 10x <-
// + continue with: .*--limit 30$
// $ sensorium why last $(sensorium grep last 'sum ->' | grep -oE '^e[0-9]+') total --limit 60
// + total=500 +<- written by .*\[490 repeated step\(s\) folded\]  at why_chains.cc:\d+$
// $ sensorium why last $(sensorium grep last 'total=500' | grep -oE '^e[0-9]+' | head -1) total
// + seen\[0\]=500 +<- written by .* L@push  at\b
// $ sensorium why last $(sensorium grep last 'bill ->' | grep -oE '^e[0-9]+')
// + ^why result at e\d+
// + due=129 +<- written by e\d+ LINE bill L@due  at why_chains.cc:@due$
// $ sensorium why last $(sensorium grep last 'due=129' | grep -oE '^e[0-9]+') deu
// exit 2
// + no recorded statement names 'deu'
// $ sensorium why last $(sensorium grep last 'due=129' | grep -oE '^e[0-9]+') total
// exit 1
// + 'total' is not in scope
// $ sensorium why last $(sensorium grep last 'pair ->' | grep -oE '^e[0-9]+') result
// + n=1 +<- passed to
// - 6543
// $ sensorium frame last --fn sum --limit 2
// + \.\.\. \d+ more; continue with: .*--limit 2 --after e\d+$
