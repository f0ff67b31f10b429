/* `tail` and `anatomy` on a run that has ended. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int early(int n) { return n; }
static int late(int n) { return n; }

static int hoard(size_t bytes) {
  char* volatile memory = malloc(bytes);
  memset(memory, 1, bytes);
  return 7;
}

int main(void) {
  early(1);
  usleep(600000);
  if (fork() == 0) _exit(hoard(200000000));
  wait(NULL);
  for (int n = 0; n < 30; ++n) late(n);
  return 0;
}

// record:
// $ sensorium tail
// + ^events: 20$
// + ^e64 RETURN  main -> 0  \[\+[\d.]+s\]$
// + ^ended: exit 0 \(waited\)$
// $ sensorium tail last -n 2 --kind CALL
// + (?s)late\(n=28\).*late\(n=29\)
// - RETURN
// $ eval "$(sensorium tail last -n 2 --kind CALL | sed -n 's/.*continue with: //p')"
// + (?s)late\(n=26\).*late\(n=27\)
// - n=28
// $ sensorium tail -n 99 --since e2 --until e3
// 2x ^e\d+ .* early
// + ^events: 2$

// The bounds are the times that it prints, so a slow machine changes nothing.
// $ at=$(sensorium tail --until e3 -n 1 | grep -Po '\+\K[\d.]+'); echo "$at" | awk '{print $1 + 0.3}' > pause
// $ sensorium tail -n 99 --until "$(cat pause)s"
// + ^events: 3$
// $ sensorium tail -n 99 --since "$(cat pause)"
// + ^events: 61$
// - early
// $ sensorium tail -n 99 --since -1h --until "$(date -d '1 hour' +%FT%T)"
// + ^events: 64$
// $ sensorium tail --since 1h
// exit 1
// $ sensorium tail --kind LINE
// exit 3
// + --focus
// $ sensorium tail --follow -n 1
// + main -> 0
// $ sensorium tail --since yesterday
// exit 2
// + 'yesterday' is not a time
// $ sensorium tail -n 0
// exit 2
// $ sensorium tail nope
// exit 2

// $ sensorium anatomy $(sensorium runs | awk '/^invocation/ {print $2}' | tr -d :)
// + ^run .*\n  started by: the driver's command\n  state: exit 0 \(waited\) .* peak memory: \d\d?\.\d MB
// + ^  run .*\n    started by: its parent, run .*\n    state: exit 7 \(waited\) .* peak memory: 2\d\d\.\d MB
// $ sensorium anatomy last --limit 1
// + 1 more process
// + continue with: sensorium anatomy \S+ --limit 2
