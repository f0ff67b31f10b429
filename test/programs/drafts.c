/* A trace that is written while later tests run is the one that would be written after them. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int leaf(int n) { return n; }
static void note(const char* text) {}
static void log_in(const char* password) {}

static int await_draft(void) {
  char pattern[4096];
  glob_t found;
  snprintf(pattern, sizeof pattern, "%s/../*/*.draft", getenv("SENSORIUM_SPOOL"));
  for (int tries = 0; glob(pattern, 0, NULL, &found) != 0; ++tries) {
    if (tries == 3000) return 1;
    usleep(10000);
  }
  return link(found.gl_pathv[0], getenv("LINK"));
}

int main(int argc, char** argv) {
  char text[32] = "plum-";
  strcat(text, "orchard-4471");
  if (strcmp(argv[1], "first") == 0) note(text);
  if (strcmp(argv[1], "secret") == 0) log_in(text);
  for (int n = 0; n < atoi(argv[2]); ++n) leaf(n);
  return strcmp(argv[1], "first") == 0 ? 0 : await_draft();
}

// cmake: add_test(NAME first COMMAND app first 10000)
// cmake: add_test(NAME then_short COMMAND app short 1)
// cmake: add_test(NAME then_long COMMAND app long 200000)
// cmake: add_test(NAME then_secret COMMAND app secret 1)
// $ LINK=$SENSORIUM_DIR/short cmake-sensorium test -R 'first|short'
// $ find $SENSORIUM_DIR/traces -samefile $SENSORIUM_DIR/short | xargs sensorium info
// + 10000x drafts.c:leaf$
// A later test makes the suite large, so the first is only counted after all.
// $ export SENSORIUM_DIR=$PWD/long; LINK=$PWD/long/link cmake-sensorium test -R 'first|long' && sensorium info $(sensorium runs | grep 'test: first' | grep -oE '[0-9]{8}-\S+')
// + 10000x drafts.c:leaf  \(0 stored\)
// Or it shows that the first has a secret.
// $ export SENSORIUM_DIR=$PWD/secret; LINK=$PWD/secret/link cmake-sensorium test -R 'first|secret' && grep -c orchard secret/link && grep -rlE 'orchard' secret --exclude link
// exit 1
// + ^[1-9]\d*$
// - traces/
// $ find . $SENSORIUM_DIR -name '*.draft' | wc -l
// + ^0$
