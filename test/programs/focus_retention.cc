// A focus keeps the first statements and the last, those before a failure, and only its window.
#include <cstdio>
#include <cstdlib>

long step(long n) {
  long next = n + 1;  // @next
  return next;
}
long inside() { return step(100); }

int main(int argc, char** argv) {
  const long rounds = std::atol(argv[1]);
  long sum = step(0) + inside();
  const int untouched = 77;
  for (long i = 0; i < rounds; ++i) sum += i;  // @loop
  std::printf("%ld %d\n", sum, untouched);     // @last
  return argc - 2;
}

// record: --focus step --window inside -- 1
// $ sensorium grep last next= --kind LINE
// + L@next +next=101$
// + matches: 1$
// record: --focus main --max-bytes 16M -- 400000
// $ sensorium grep last L@loop --kind LINE --limit 4
// + i=0$
// $ sensorium grep last i=399999 --kind LINE
// $ sensorium grep last i=200000 --kind LINE
// exit 3
// $ sensorium watch last --at main --expr 'untouched == 77 && i == 399999'
// + SATISFIED
// $ sensorium info last
// + statements_not_stored
