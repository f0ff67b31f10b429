// In optimised code tail calls take no stack, and each is still counted.
#include <cstdio>
#include <string_view>

long Checksum(long left, long so_far) {
  if (left == 0) return so_far;
  const long next = so_far ^ (left * 7);
  return Checksum(left - 1, next);
}

[[gnu::noinline]] bool IsOdd(unsigned long n);
[[gnu::noinline]] bool IsEven(unsigned long n) { return n == 0 || IsOdd(n - 1); }
bool IsOdd(unsigned long n) { return n != 0 && IsEven(n - 1); }

// Some of the arguments are on the stack.
static long Pong(long n, long a, long b, long c, long d, long e, long f, long g);
static long Ping(long n, long a, long b, long c, long d, long e, long f, long g) {
  return n == 0 ? a + g : Pong(n - 1, b, c, d, e, f, g, a ^ n);
}
static long Pong(long n, long a, long b, long c, long d, long e, long f, long g) {
  return n == 0 ? b + f : Ping(n - 1, b, c, d, e, f, g, a + n);
}

long Sum(long n) { return n == 0 ? 0 : (n ^ 5) + Sum(n - 1); }

long Measure(std::string_view text, long left) {
  if (left == 0) return static_cast<long>(text.size());
  return Measure(text.substr(left % 1000000 == 0 ? 1 : 0), left - 1);
}

int main(int argc, char**) {
  const long many = 3'000'000L * argc;
  std::printf("%ld %ld\n", Checksum(2, 0), Ping(many, 1, 2, 3, 4, 5, 6, 7));
  std::printf("%ld %d %ld %ld\n", Checksum(many, 0), IsEven(many), Sum(many),
              Measure("some text", many));
}

// variants: O2 lto
// record: --tier off
// record:
// + 15,000,009 calls counted
// $ sensorium tree last --depth 4
// + Checksum\(left=2, so_far=0\) -> 9$
// record: --tier off --focus Checksum
