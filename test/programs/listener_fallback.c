// A file is built without a listener that does not compile in it. Its own errors stay errors, and
// a file that only includes a framework's header needs no library.
#include "cmocka.h"

static int half(int n) { return n / 2; }
static int even(void) { return half(4) != 2; }
static int odd(void) { return half(7) != 4; }

int main(void) {
  int (*tests[])(void) = {even, odd};
  return cmocka_run_group_tests(tests);
}

// cmake: enable_language(CXX)
// cmake: target_sources(app PRIVATE only_includes.cc)
// record:
// exit 1
// $ cat ../build.sensorium/.sensorium-shadow/build.log
// + listener_fallback.c: sensorium: cases will be inferred, since the listener
// - only_includes.cc: sensorium
// $ sensorium grep last half
// + n=7
// $ printf '#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <cmocka.h>\nstatic int unused;\n' >own.c
// $ eval "$(cmake-sensorium flags --compiler) $(cmake-sensorium flags --compile) -Wall -Werror -c own.c"
// exit 1
// 1x error: unused variable
// - inferred
// $ ls
// - own.*\.o
