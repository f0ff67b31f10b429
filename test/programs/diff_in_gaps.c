/* diff judges every call, stored or not, and says as much of a difference as the stored ones show. */
#include <stdlib.h>

static int even(int n) { return n; }
static int odd(int n) { return n + 1; }
static int usual(void) { return 0; }
static int rare(void) { return 0; }

int main(int argc, char** argv) {
  const int mode = argc > 1 ? atoi(argv[1]) : 0;
  for (int n = 0; n < 200000; ++n) (n % 2 != 0 || (mode == 1 && n == 150000)) ? odd(n) : even(n);
  if (mode == 3) return 0;
  return mode == 2 ? rare() : mode == 4 ? even(0) : usual();
}

// $ for mode in 0 1 2 3 4; do cmake-sensorium run app -- $mode; ls $SENSORIUM_DIR/traces/* | tail -1 > $mode; done
// $ cmake-sensorium run --max-bytes 4M app -- 0 && sensorium diff $(<0) last
// + TRUNCATED
// + ^verdict: MATCH -- the same 400004 causal step\(s\), stored or not$
// $ sensorium diff $(<0) $(<2)
// exit 1
// + ^verdict: DIVERGED at causal step 400001$
// + ^  A: +e\d+ CALL +usual  \(diff_in_gaps.c\)\n  B: +e\d+ CALL +rare
// - whole with
// $ sensorium diff $(<0) $(<3)
// exit 1
// + at causal step 400001$
// + B: +e\d+ RETURN +main
// $ sensorium diff $(<4) $(<2)
// exit 1
// + DIVERGED between causal steps 39\d{4} and 400001$
// + A: +\(counted, not stored\)\n  B: +e\d+ CALL +rare
// $ sensorium diff $(<0) $(<1)
// exit 1
// + DIVERGED between causal steps 26\d{4} and 39\d{4}$
// + calls of even .*: 100000 in A, 99999 in B$
// + calls of odd .*: 100000 in A, 100001 in B$
// + ^store B whole with: cd .* && cmake-sensorium run --retain all app -- 1$
