// Numbers, characters and enums keep their exact values.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <limits>

enum class Gear : int8_t { kReverse = -1, kFirst = 1 };
enum Plain { kLeft, kRight };
struct Packed {
  unsigned low : 3;
  int middle : 7;
  bool flag : 1;
  Plain side : 2;
  uint64_t wide : 50;
};
struct Empty {};
struct AfterGap {
  alignas(8) Empty nothing;
  alignas(8) long value;
};

__int128 wide(__int128 low, unsigned __int128 high) { return low + (high != 0); }
long double floats(float third, double nan, double infinite, long double huge) {
  return third > 0 && nan != nan && infinite < 0 ? huge : 0;
}
char letters(char quote, int8_t small, uint8_t byte, char32_t far, std::nullptr_t none) {
  return small < byte && far != 0 && none == nullptr ? quote : 0;
}
Gear shift(Gear gear, Plain side) { return side == kRight ? static_cast<Gear>(77) : gear; }
int bits(Packed packed) { return packed.middle; }
AfterGap gap(long value) { return {{}, value}; }
int many(int a, int b, int c, int d, int e, short f, int& g) { return g = a + b + c + d + e + f; }
template <typename... Values>
int pack(Values... values) {
  return (values + ...);
}

int main() {
  int total = 0;
  wide(std::numeric_limits<__int128>::min(), ~static_cast<unsigned __int128>(0));
  floats(1.0F / 3, NAN, -INFINITY, 1e4000L);
  letters('\n', -5, 200, U'\U0001F600', nullptr);
  shift(Gear::kReverse, kRight);
  std::printf("%d %ld %d %d\n", bits({5, -33, true, kRight, 1ULL << 49}), gap(91).value,
              many(1, 2, 3, 4, 5, -6, total), pack(7, 8));
}

// variants: O0 O2 other-clang
// record:
// $ for f in wide floats letters shift bits gap many pack; do sensorium frame last --fn $f; done
// + low=-170141183460469231731687303715884105728, high=340282366920938463463374607431768211455$
// + ^return: -170141183460469231731687303715884105727$
// + third=0.33333334, nan=nan, infinite=-inf, huge=1e\+4000$
// + ^return: 1e\+4000$
// + quote='\\n', small=-5, byte=200, far='\\U0001f600', none=nullptr$
// + gear=Gear::kReverse, side=kRight$
// + ^return: Gear\(77\)$
// + packed=Packed\{low=5, middle=-33, flag=true, side=kRight, wide=562949953421312\}$
// + ^return: AfterGap\{nothing=Empty\{\}, value=91\}$
// + a=1, b=2, c=3, d=4, e=5, f=-6, g=0$
// + ^out: g=9$
// + values\[0\]=7, values\[1\]=8$
