// Question: why does the build fail in its post-build self-test?
// Answer: compare_versions compares text, and so puts "1.10" before "1.9".
// Cause: compare_versions

#include <stdio.h>
#include <string.h>

static int compare_versions(const char* left, const char* right) {
  const int order = strcmp(left, right);
  return (order > 0) - (order < 0);
}

static int needs_update(const char* installed, const char* offered) {
  return compare_versions(installed, offered) < 0;
}

int main(void) {
  int failures = 0;
  failures += !needs_update("1.2", "1.3");
  failures += needs_update("2.0", "2.0");
  failures += !needs_update("1.9", "1.10");
  printf("%d of 3 checks failed\n", failures);
  return failures;
}

// cmake: add_custom_command(TARGET app POST_BUILD COMMAND app)
// $ cmake-sensorium test
// exit 8
// + a test failed: the build runs app
// + 1 of 3 checks failed
// - Clang|error
// + \d{8}-\d{6}-[0-9a-f]{6}
// $ sensorium doctor
// + compare_versions\(left="1\.9", right="1\.10"\) -> 1
