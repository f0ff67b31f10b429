/* A program that the build runs leaves a trace, with its output, only if it fails. */
#include <stdio.h>

int main(int argc, char** argv) {
  printf("checked %d thing(s)\n", argc);
  return argc > 1;
}

// cmake: add_custom_command(TARGET app POST_BUILD COMMAND app)
// cmake: add_custom_target(check COMMAND app wrong)
// $ cmake-sensorium build && sensorium runs
// exit 1
// $ cmake-sensorium build --target check
// exit 2
// + failed: \d{8}-\d{6}-\w{6} app, run by the build
// $ sensorium doctor
// + checked 2 thing
