// What each kind of statement records, beside look-alikes that must record nothing.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#define SWAP(a, b)  \
  do {              \
    int kept = (a); \
    (a) = (b);      \
    (b) = kept;     \
  } while (0)
#define FAIL_IF(condition) \
  if (condition) {         \
    status = -1;           \
    goto done;             \
  }

int total = 5;
void bump() { ++total; }
void fill(int* out) { *out = 42; }
int undefined_function();

struct Flags {
  unsigned mode : 3;
  unsigned rest : 5;
};
struct __attribute__((packed)) Packed {
  char tag;
  __int128 wide;
};
struct Node {
  int id;
  Node* next;
};

void places() {
  std::vector<int> v(12);
  int i = 1;
  v[i++] = 7;                              // @element
  v[10] = 8;                               // @far
  v.data()[static_cast<__int128>(i)] = 9;  // @wide
  std::vector<bool> bits(3);
  bits[1] = true;  // @proxy
  std::map<std::string, int> m;
  m[std::string("ke") + "y"] = 3;  // @key
  Node tail = {2, nullptr}, head = {1, &tail};
  Node* p = &head;
  p->next->id = 9;  // @chain
  (*p).id += 3;     // @star
  Flags flags = {};
  flags.mode = 5;  // @bits
  Packed packed = {};
  packed.wide = 6;  // @packed
  int* alias = &i;
  *alias = 30;  // @alias
  int* heap = new int(0);
  *heap = 11, delete heap;  // @freed
  int later;                // @later
  bump();                   // @quiet
  fill(&later);             // @filled
  total += 1;               // @global
  bump();                   // @bumped
  SWAP(i, later);           // @macro
  std::printf("%d %d %d\n", i, later, total);
}

int flow(int n) {
  int status = 0;
  for (int k = 0; k < 2; ++k) {  // @for
    int twice = k * 2;
    n += twice;
  }
  for (const auto& [name, count] : std::map<std::string, int>{{"a", 1}}) n += count;  // @range
  if (int half = n / 2; half > 100) return half;                                      // @if
  if (false) undefined_function();
  switch (n) {  // @switch
    case 5:
      int skipped;
      [[fallthrough]];
    default:
      skipped = 4;  // @bypassed
      n += skipped;
  }
  try {
    n = 20, throw std::runtime_error("no");
  } catch (const std::exception& error) {  // @catch
    ++n;
  }
  while (true) {  // @forever
    if (++n > 22) break;
  }
  FAIL_IF(n > 0)
  status = 1;
done:
  std::printf("%d\n", status);  // @done
  return total++;
}

struct Meter {
  Meter(int start) try : count(start), doubled(start * 2) {  // @init
    std::fflush(stdout);
    later = 1;
  } catch (...) {
  }
  int scaled(int by) {
    auto apply = [this, by](int extra) {
      count += by + extra;  // @lambda
      return count;
    };
    return apply(1);
  }
  int count, doubled, later;
};

template <typename T>
T twice(T value) {
  total = total + 100;  // @shared
  value += value;       // @twice
  return value;
}

constexpr int triangle(int n) {
  union {
    int a;
    long b;
  } u = {0};
  u.b = 0;
  for (int k = 1; k <= n; ++k) u.b += k;
  return static_cast<int>(u.b);
}
static_assert(triangle(50000) == 1250025000);

int main(int argc, char**) {
  places();
  flow(4);
  std::printf("%d %d %g %d\n", Meter(3).scaled(2), twice(1), twice(1.5), triangle(argc + 1));
}

// variants: O0 O2 asan other-clang
// cmake: target_compile_features(app PRIVATE cxx_std_20)
// record: --focus places --focus flow --focus Meter --focus 'twice<int>' --focus triangle
// $ sensorium frame last --fn places
// + L@element +(i=2, v\[1\]=7|v\[1\]=7, i=2)$
// + L@far +v\[10\]=8$
// + L@wide +v.data\(\)\[\(\.\.\.\)\]=9, v\[2\]=9$
// + L@proxy +bits\[1\]=true$
// + L@key +m\["key"\]=3, m=
// + L@chain +p->next->id=9, .*tail.id=9
// + L@star +p->id=4, head.id=4$
// + L@bits +flags.mode=5$
// + L@packed +packed.wide=6$
// + L@alias +\*alias=30, i=30$
// + L@freed +\*heap=11$
// + L@later +later=<uninitialised>$
// + L@quiet$
// + L@filled +later=42$
// + L@global +total=7$
// + L@bumped +total=8$
// 1x L@macro\b
// + L@macro +i=42, later=30, \*alias=42$
// - kept
// $ sensorium frame last --fn flow
// 2x L@for +-> true
// 1x L@for +-> false
// + L@for +k=1 +unbound:twice$
// + L@range +name="a", count=1 +unbound:k$
// + L@if +-> false
// + L@switch +\(n: n=7\) +unbound:half$
// + L@bypassed +skipped=4$
// + L@catch +error=.*n=20
// 2x L@forever +-> true
// + L@done +status=-1$
// $ sensorium grep last Meter --kind LINE
// + Meter::Meter L@init +this->count=3$
// + Meter::Meter L@init +this->doubled=6$
// + <lambda#1> L@lambda +this->count=6$
// $ sensorium watch last --at Meter::Meter --expr 'later != 12345'
// + evaluated: 1 +hits: 1\b
// $ sensorium grep last 'twice<' --kind LINE
// + twice<int> L@shared +total=109$
// + twice<int> L@twice +value=2$
// - twice<double>
// $ sensorium grep last u.b --kind LINE
// + triangle .* u.b=3\b
