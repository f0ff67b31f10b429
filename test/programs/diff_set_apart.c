/* A MATCH names the differences that it sets apart: seeming addresses, and what handlers call. */
#include <signal.h>
#include <stdlib.h>

static int is_second;

static void first(void) {}
static void second(void) {}
static void handler(int number) { is_second ? second() : first(); }
static void take(long id, const int* place) {}

int main(int argc, char** argv) {
  is_second = getenv("SECOND") != NULL;
  take(is_second ? 0x7f0000002000 : 0x7f0000001000, &argc);
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
  return 0;
}

// record:
// $ a=$(sensorium info last | grep -om1 '[0-9]\{8\}-[0-9a-f-]*' | head -1); cmake-sensorium run app; sensorium diff $a last --values
// + verdict: MATCH
// + not compared: signal handlers
// - do differ
// $ a=$(sensorium info last | grep -om1 '[0-9]\{8\}-[0-9a-f-]*' | head -1); SECOND=1 cmake-sensorium run app; sensorium diff $a last --values
// + verdict: MATCH
// + 1 integer\(s\) or text\(s\) do differ, but look like addresses; the first is id at A's e2
// + do differ, as in signal handlers or initialisers: .*first \(1 in A, 0 in B\)
// + second \(0 in A, 1 in B\)
