// Counts by case and by caller are exact though most calls are only counted, and values and times
// say that they are of the stored calls alone.
#include <signal.h>

#include <stdexcept>
#include <thread>

int wrap(int tile) { return tile % 512; }
int pan(int tile) { return wrap(tile + 3); }
int zoom(int tile) { return wrap(tile * 2); }
int span(int tile) { return tile; }
int check(int metres, const char* unit) {
  if (metres < 0) throw std::range_error("negative");
  return metres / 2;
}
int fall(int depth) { return depth == 0 ? 0 : fall(depth - 1); }

void test_drag() {
  for (int n = 0; n < 60'000; ++n) n % 3 == 0 ? zoom(n) : pan(n);
  std::thread([] {
    for (int n = 0; n < 700; ++n) pan(n);
  }).join();
}
void test_legend() {
  zoom(1);
  check(7350, "m");
  check(7350, "ft");
  fall(5);
  try {
    check(-1, "m");
  } catch (const std::range_error&) {
  }
}

int main(int argc, char**) {
  if (argc == 2) return span(0);
  wrap(9);
  test_legend();
  if (argc == 3) raise(SIGKILL);
  test_drag();
}

// cmake: add_test(NAME other COMMAND app span)
// $ cmake-sensorium test --test-fn 'test_*' && sensorium runs --all | awk '/^invocation/ {print $2}' | tr -d : > all
// $ sensorium runs --all | awk '/cmd: app  test/ {print $1}' > big; sensorium calls $(<big) --fn wrap
// + ^wrap  \(call_counts.cc:\d+\): exactly 60702 call\(s\), \d+ of them stored$
// + ^by case \(3\):\n +60700  test_drag  \[\d+ stored\]\n +1  \(outside any case of the test app\)\n +1  test_legend$
// + ^by caller \(3\):\n +40700  pan .*\n +20001  zoom .*\n +1  main
// + ^values of the \d+ stored call\(s\) only; the other \d+ may have had others:$
// + ^  result: .* \(512 distinct, from 0 to 511\)$
// + ^time, with only \d+ call\(s\) timed: >=
// + ^store more with: .*--retain all
// $ sensorium calls $(<big) --fn wrap --task test_drag
// + exactly 60700 call
// + \d+  \(caller not stored
// $ sensorium calls $(<big) --fn check
// + exactly 3 call\(s\), all stored$
// + ^values:\n  metres: 7350 \[2× e\d+\], -1 \[1× e\d+\]\n  unit: "m" \[2× e\d+\], "ft" .*\n  result: 3675 \[2× e\d+\]\n  unwound by: std::range_error \[1×
// $ sensorium calls $(<big) --fn fall --task test_legend
// + ^ +5  fall .*\n +1  test_legend
// + ^time: \d
// - TRUNCATED|stored call
// $ sensorium calls $(<big) --limit 2
// + ^by calls \(\d+\):\n +60702  wrap .*\n +40700  pan .*\n +\.\.\.  \d+ more$
// + ^by time, .*only stored calls are timed:$
// + ^see every row with: sensorium calls \S+ --limit \d+$
// The other process has only a function with this as a part of its name.
// $ sensorium calls $(<all) --fn pan --json
// + "calls": ?40700,(.|\n)*"exact": ?true
// - span
// $ sensorium calls $(<all) --fn main
// + exactly 2 call(.|\n)* 2  \(no traced caller\)$
// $ sensorium calls $(<all) --fn warp
// exit 1
// + ^no call of 'warp' was counted$
// $ sensorium calls $(<all) --task test_none
// exit 2
// $ cmake-sensorium run app -- is killed; sensorium calls last --fn wrap
// + ^by caller \(2\):\n +1  main .*\n +1  zoom
// A trace of release 0.1 has the callers of its stored calls only.
// $ cp $SENSORIUM_DIR/traces/$(<big).db old.db && sqlite3 old.db 'PRAGMA user_version = 0; DROP TABLE cpp_callers' && sensorium calls old.db --fn wrap
// + exactly 60702 call(.|\n)*\(caller not stored
// $ sqlite3 old.db "INSERT OR REPLACE INTO meta VALUES ('losses', '[{\"name\":\"calls_inside_probes\",\"count\":2}]')" && sensorium calls old.db --fn wrap
// + at least 60702 call(.|\n)*NOT EXACT: 2 lost as calls_inside_probes$
// $ sensorium calls old.db --fn warp
// exit 3
