// In unoptimised code a variable has its bytes to itself, so a pointer into it is known to dangle,
// as is one into a frame that has finished.
#include <algorithm>
#include <string>
#include <string_view>

struct Counter {
  explicit Counter(int start) : count(start) {}
  ~Counter() {}
  long id = 0;
  int count;
};

void peek(const int* number, int step) {}
void text_of(std::string_view text, int step) {}
int read_on(const int* number, int step) { return peek(number, step), 0; }

const int* kept;
const int* opaque(const int* number) { return number; }
const int* local_of(int start) {
  const int number = start;
  return opaque(&number);
}
void keep_local() {
  const long padding[40] = {};
  const int number = 41 + static_cast<int>(padding[0]);
  kept = &number;
}
void far_down() {
  volatile char margin[20'000];
  margin[0] = 0;
  keep_local();
}
std::string_view name_of() {
  const std::string name = "short";
  const std::string_view view = name;
  return view;
}
void use_stack() { text_of(std::string("another"), 0); }

// Each of these has a live pointer into a frame that an earlier call used.
void seventh(int, int, int, int, int, int, int number) { peek(&number, 7); }
void pass_on_stack() { seventh(0, 0, 0, 0, 0, 0, 77); }
[[gnu::always_inline]] inline void inlined() {
  const int number = 88;
  peek(&number, 8);
}
void inline_it() { inlined(); }
void allocate(int size) {
  int* numbers = static_cast<int*>(__builtin_alloca(size));
  numbers[0] = 99;
  peek(numbers, 9);
}

int main() {
  const int* count = nullptr;
  for (int round = 0; round < 2; ++round) {
    const Counter counter(5 + round);
    count = &counter.count;
    peek(count, round);
  }
  peek(count, 2);

  const int* stale = local_of(31);
  const std::string_view name = name_of();
  use_stack();
  read_on(stale, 3);
  text_of(name, 4);
  far_down();
  peek(kept, 5);

  pass_on_stack();
  inline_it();
  allocate(64);
  int numbers[] = {66, 67};
  std::sort(numbers, numbers + 2, [](const int& a, const int& b) { return peek(&a, 6), a < b; });
}

// record: --focus allocate
// $ sensorium grep last step= --kind CALL
// + number=5 in Counter#1\+8, step=0
// + number=6 in Counter#2\+8, step=1
// + number=\(destroyed\) in Counter#2\+8 by f1 main L\d+, step=2
// 2x number=\(destroyed\) with f\d+ local_of, step=3
// + text=\(destroyed\) with f\d+ name_of, step=4
// + number=\(destroyed\) with f\d+ keep_local, step=5
// + number=67, step=6
// + number=77, step=7
// + number=88, step=8
// + number=99, step=9
// $ sensorium frame last --fn local_of --json
// + "ended": ?\{[^}]*"function": ?"local_of"[^}]*"with_frame": ?true
// $ sensorium grep last opaque
// + RETURN +opaque -> 31$
// $ sensorium frame last --fn allocate
// - destroyed
