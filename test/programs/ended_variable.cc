// In unoptimised code a variable has its bytes to itself, so a pointer into it is known to dangle.
struct Counter {
  explicit Counter(int start) : count(start) {}
  ~Counter() {}
  long id = 0;
  int count;
};

void peek(const int* number, int step) {}

int main() {
  const int* count = nullptr;
  for (int round = 0; round < 2; ++round) {
    const Counter counter(5 + round);
    count = &counter.count;
    peek(count, round);
  }
  peek(count, 2);
}

// record:
// $ sensorium grep last peek --kind CALL
// + number=5 in Counter#1\+8, step=0
// + number=6 in Counter#2\+8, step=1
// + number=6 in Counter#2\+8 \(destroyed\), step=2
