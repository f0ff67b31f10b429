// A condition's row has its text, and the operands that it evaluated.
#include <cstdio>
#include <string>

int calls = 0;
int next() { return ++calls; }

int judge(int n, const int* limit, double share, const std::string& name,
          const std::string& password) {
  if (limit != nullptr && /* may be absent */
      n > *limit)
    return 1;
  if (share < 0.5 || next() == 9) return 2;
  if (name == "root") return 3;
  if (password == "open sesame") return 4;
  switch (n % 3) {
    case 1:
      return 5;
  }
  return 0;
}

int main() { std::printf("%d %d\n", judge(7, nullptr, 0.75, "guest", "hunter2222"), calls); }

// variants: O0 O2 other-clang
// record: --focus judge
// $ sensorium grep last '' --kind LINE
// + -> false  \(limit != nullptr && n > \*limit: limit=nullptr\)
// + -> false  \(share < 0\.5 \|\| next\(\) == 9: share=0\.75, next\(\)=1\)
// + -> false  \(name == "root": name="guest"\)
// + \(n % 3: n=7\)
// $ grep -c 'sesame\|hunter' "$SENSORIUM_DIR"/traces/*.db
// exit 1
