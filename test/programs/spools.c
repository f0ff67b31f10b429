/* A program started by hand leaves a spool, which converts even if it was cut off or damaged. */
#include <stdio.h>

static int square(int n) { return n * n; }

int main(void) {
  long sum = 0;
  for (int n = 0; n < 20000; ++n) sum += square(n);
  printf("%ld\n", sum);
  return 0;
}

// $ cmake-sensorium build && ../build.sensorium/app && sensorium runs
// exit 1
// $ SENSORIUM_SPOOL=whole ../build.sensorium/app && stat -c %a whole whole/* && cp -r whole cut && cp whole/* original
// + ^700\n600$
// $ cmake-sensorium convert whole && cmake-sensorium convert whole && sensorium runs
// + nothing to convert
// 1x exit:unwitnessed +events:40002
// $ truncate -s 1000003 cut/* && cmake-sensorium convert cut
// + cut off
// $ sensorium tree last --limit 3; sensorium grep last n=19999
// exit 3
// + INCOMPLETE
// + square\(n=1\) -> 1
// $ sensorium info last
// + spool_cut_off
// $ eval "$(sensorium grep last n=19999 | grep -o 'cd .*')" && sensorium grep last n=19999
// $ head -c 20 original > cut/a.spool; cmake-sensorium convert cut
// exit 2
// + a.spool is cut off in its header
// $ cp original cut/a.spool; printf '\177' | dd of=cut/a.spool bs=1 seek=8 conv=notrunc; cmake-sensorium convert cut
// exit 2
// + spool format 127
// $ (ulimit -f 64; SENSORIUM_SPOOL=small ../build.sensorium/app) && SENSORIUM_SPOOL=/nowhere/at/all ../build.sensorium/app
// 2x ^2666466670000$
