// `why` through the heap, containers, copies, strings, other threads and conditions; `history`.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <stack>
#include <string>
#include <thread>
#include <vector>

struct Marker {
  int column;
  int state = 0;
};

struct Scanner {
  void push(int column) {
    owned.push_back(std::make_unique<Marker>(Marker{column + 100}));  // @made
    open.push(owned.back().get());
  }
  std::vector<std::unique_ptr<Marker>> owned;
  std::stack<Marker*> open;
};

int through_pointers() {
  Scanner scanner;
  scanner.push(11);
  scanner.push(22);  // @second
  scanner.push(33);
  scanner.open.pop();
  return scanner.open.top()->column;
}

int through_growth(int seed) {
  std::vector<int> cells;
  cells.push_back(seed * 3);                           // @kept
  for (int n = 0; n < 40; ++n) cells.push_back(7777);  // @grown
  std::map<int, int> table;
  table[5] = cells[0] + 1;  // @mapped
  table[6] = 8888;
  return table.at(5);
}

int through_bytes(int seed) {
  int* block = static_cast<int*>(std::malloc(2 * sizeof(int)));
  block[0] = 5555;
  block[1] = seed + 2;  // @block
  block = static_cast<int*>(std::realloc(block, 4096));
  int copy[2];
  std::memcpy(copy, block, sizeof copy);  // @memcpy
  std::free(block);
  return copy[1];
}

char through_text(char seed) {
  char word[4] = "abc";
  word[1] = static_cast<char>(seed + 1);  // @letter
  std::string text = "a long start, which is not kept in the object: ";
  text += word;                   // @append
  text += std::string(200, '.');  // @dots
  return text.c_str()[48];
}

int through_thread(int seed) {
  int shared = 0;
  std::thread([&] { shared = seed * 5; }).join();  // @thread
  return shared;
}

int through_freed() {
  int* gone = new int[64]();
  delete[] gone;  // @delete
  return *const_cast<volatile int*>(gone + 32) & 0;
}

struct Tank {
  explicit Tank(int litres) : level(litres) {}  // @built
  ~Tank() {}
  int level;
  int limit = 90;
  std::vector<int> marks;
};
void halve(int* number) { *number /= 2; }  // @halve
void fill(Tank& tank, int litres) {
  if (tank.level + litres > tank.limit) return;  // @full
  tank.level += litres;                          // @fill
  tank.marks.push_back(litres);                  // @mark
}
void blip(Tank& tank) {
  ++tank.level;  // @up
  --tank.level;  // @down
}
int use_tank() {
  Tank tank(10), other(70);
  fill(tank, 30);
  fill(other, 5);
  fill(tank, 60);
  blip(tank);
  halve(&tank.level);
  int spare = 64;
  std::swap(tank.level, spare);  // @swap
  return tank.level;
}

int main() {
  std::printf("%d %d %d %c %d %d %d\n", through_pointers(), through_growth(14), through_bytes(40),
              through_text('p'), through_thread(9), through_freed(), use_tank());
}

// variants: O0 O2
// record: --focus '*'
// $ sensorium why last $(sensorium grep last 'through_pointers ->' | grep -oE '^e[0-9]+') result
// + <- written by .* Scanner::push L@made\b
// + column=22 +<- passed to .* called at L@second  at\b
// - column=(11|33) +<- passed to .*L\d+$|matched by value
// $ sensorium why last $(sensorium grep last 'through_growth ->' | grep -oE '^e[0-9]+') result
// + table\[5\]=43 +<- written by .* L@mapped\b
// + cells\[0\]=42 +<- written by .* L@kept +\[\d copies folded\]
// + seed=14 +<- passed to
// - =8888|^    [^ ].*L@grown  at\b
// $ sensorium why last $(sensorium grep last 'through_bytes ->' | grep -oE '^e[0-9]+') result
// + copy\[1\]=42 +<- written by .* L@memcpy  at\b
// + block\[1\]=42 +<- written by .* L@block\b
// - block\[0\]
// $ sensorium why last $(sensorium grep last 'through_text ->' | grep -oE '^e[0-9]+') result
// + ^  text.* L@append\b
// + word\[1\]='q' +<- written by .* L@letter\b
// $ sensorium why last $(sensorium grep last 'through_thread ->' | grep -oE '^e[0-9]+') result
// + shared=45 +<- written by .*lambda.* L@thread  at\b
// + seed=9 +<- passed to
// $ sensorium why last $(sensorium grep last 'through_freed ->' | grep -oE '^e[0-9]+') result
// + 256 bytes +<- freed by .* L@delete\b
// $ sensorium why last $(sensorium grep last 'CALL    blip' | grep -oE '^e[0-9]+') tank.level
// + ^tank.level=40 +<- written by .* fill L@fill  at\b
// + tank.level \+ litres > tank.limit is false, with tank.level=10, litres=30, tank.limit=90 +<- chosen by
// + this->level=10 +<- written by .* L@built  at\b
// - litres=(5|60)\b
// $ sensorium history last blip:tank.level
// + \? -> 10 +written by Tank::Tank at \S+:@built\n.* 10 -> 40 +written by fill at \S+:@fill\n.* 40 -> 41 .*:@up\n.* 41 -> 40 .*:@down\n.* 40 -> 20 +written by halve at \S+:@halve\n.* 20 -> 64 .*:@swap$
// 6x ->
// - missed
// $ sensorium history last blip:tank.marks
// + \[0\]=\[\] -> .*\[1\]=\[30\] +written by fill at \S+:@mark$
// $ sensorium history last blip:tank.level --limit 2
// + continue with: .* --after e\d+$
// $ sensorium history last blip:tank.limit --after e$(sensorium grep last 'CALL    blip' | grep -oE '^e[0-9]+' | tr -d e)
// exit 1
// $ sensorium history last 'Tank#9999.level'
// exit 2
// + has no object Tank#9999
// $ sensorium history last level
// exit 2
// + write it as Cart#3.total

// Without statements only what a call leaves changed is seen.
// record: --focus use_tank
// $ sensorium history last blip:tank.level
// + 10 -> 40 +during the call of fill$
// - -> 41
// + could have been missed: .*blip
// + see every write with: sensorium refocus \S+ --focus
// $ sensorium history last blip:tank.limit --after e$(sensorium grep last 'CALL    blip' | grep -oE '^e[0-9]+' | tr -d e)
// exit 3
