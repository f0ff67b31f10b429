/* refocus reruns one test with its fixture, and each thing that differs is named in the licence. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int first_byte(const char* path) {
  FILE* file = fopen(path, "r");
  const int byte = file == NULL ? '-' : fgetc(file);
  return byte;
}
static int warm;
static void warm_up(void) { warm = 1; }
static void in_child(void) {}
static void test_first(void) { warm_up(); }
static void test_second(void) {
  const int byte = first_byte("input");
  printf("read %c\n", byte);
  if (!warm) warm_up();
  if (byte == 's') system("true");
  if (fork() == 0) {
    if (byte == 'c') in_child();
    _exit(0);
  }
  wait(NULL);
}
static void hang(void) {
  int waited = 1;
  while (waited) pause();
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "hang") == 0) hang();
  if (strcmp(mode, "stdin") == 0) return getchar() != 'x';
  if (strcmp(mode, "") != 0) return 0;
  if (getenv("ALONE") == NULL) test_first();
  test_second();
  return first_byte("input") == 'e';
}

// cmake: add_test(NAME "set (up)" COMMAND app setup)
// cmake: add_test(NAME twice COMMAND sh -c "$<TARGET_FILE:app> one && $<TARGET_FILE:app> two")
// cmake: set_tests_properties("set (up)" PROPERTIES FIXTURES_SETUP ready)
// cmake: set_tests_properties(app PROPERTIES FIXTURES_REQUIRED ready WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
// $ API_TOKEN=a cmake-sensorium test --test-fn 'test_*' --output-junit report.xml && rm report.xml
// $ sensorium runs --all | awk '/cmd: app  test/ {print $1; exit}' > a; sensorium runs --all | awk '/cmd: app two/ {print $1}' > two
// $ API_TOKEN=a TMUX=elsewhere sensorium refocus $(<a) --focus first_byte && ! ls report.xml
// + ^refocus verdict: MATCH
// + ^licence: verified against .*no others: 1 source file\(s\) unchanged by content;
// + 1 child process\(es\) made their counterparts' calls;
// + ^other traces of this rerun, compared with nothing: [-0-9a-f]+$
// + ^session set 1: 1 variable\(s\) differ: TMUX
// + ^blind spots:
// $ sensorium grep last byte= --kind LINE && sensorium info last
// + byte=45$
// + refocus-of: .*verdict: MATCH  licence: granted$
// $ echo e > ../input; API_TOKEN=b ADDED=1 sensorium refocus $(<a) --focus first_byte
// + ^refocus verdict: MATCH(.|\n)*^licence: WITHHELD
// + variable\(s\) differ: ADDED \(appeared\), API_TOKEN$
// + differs at line 1: 'read -' in the original, 'read e' in the rerun$
// + exit status differs: 0 in the original, 1 in the rerun$
// $ echo s > ../input; sensorium refocus $(<a) --focus first_byte
// + ran without a trace: sh -c true$
// $ echo c > ../input; sensorium refocus $(<a) --focus first_byte; rm ../input
// + not known to have made their counterparts' calls: test_second/app#1$
// $ ALONE=1 sensorium refocus $(<a) --task test_second --focus warm_up
// exit 1
// + ^refocus verdict: DIVERGED at causal step 3 in task test_second$
// + ^possible causes:\n.*ALONE
// + earlier cases .* whole test with: sensorium refocus \S+ --focus warm_up$
// $ sensorium info last
// + rerun: +e\d+ CALL +warm_up
// $ API_TOKEN=a sensorium refocus $(<two) --focus main && sensorium info last
// + licence: verified against
// + cmd: .*app two$
// $ sensorium refocus $(<a) --focus first_bite
// exit 2
// + ^error: cannot refocus \S+: .*first_bite selects no .*closest are: first_byte.*nothing was re-run
// $ sensorium refocus $(<a) --focus main --task test_third
// exit 2
// + it has test_first, test_second; nothing was re-run
// $ echo x | cmake-sensorium run app -- stdin && sensorium refocus last --focus main
// exit 2
// + consumed stdin.*nothing was re-run.*UNVERIFIED trace with: cd .* && cmake-sensorium run --focus main app -- stdin$
// $ echo x | cmake-sensorium run app -- unread && sensorium refocus last --focus main --json
// + "verdict": ?"MATCH"(.|\n)*"granted": ?true
// $ cmake-sensorium run --stop-after 0.3 app -- hang; sensorium refocus last --focus hang
// exit 3
// + ^refocus verdict: REFUSED(.|\n)*INCOMPLETE(.|\n)*UNVERIFIED
// $ sensorium grep last waited=1 --kind LINE
// $ mkdir ../../other && cp ../*.c ../*.txt ../../other && cp $SENSORIUM_DIR/traces/$(<a).db ../../ci.db && cd ../../other && CC=cc cmake -G Ninja -B out > /dev/null
// $ cd ../.. && API_TOKEN=a SENSORIUM_DIR=$PWD/new sensorium refocus ci.db -B other/out --focus main
// + ^cwd: .*/other/out$
// + ^refocus verdict: MATCH
// + API_TOKEN \(different keys\)$
// + have no counterpart: test_second/app#1 \(the trace of run .* is missing
// $ echo 'int broken(' >> ../refocus.c; sha256sum $SENSORIUM_DIR/traces/* > sums; sensorium refocus $(<a) --focus main
// exit 2
// + ^source: 1 source file\(s\) changed since the original: refocus.c$
// + ^error: cannot refocus .*building the shadow tree failed.*refocus.c:\d+.*nothing was re-run
// $ sha256sum $SENSORIUM_DIR/traces/* | cmp - sums
