/* A program that the build runs leaves a trace, with its output, only if it fails. */
#include <stdio.h>

int main(int argc, char** argv) {
  printf("checked %d thing(s)\n", argc);
  return argc > 1;
}

// cmake: add_custom_command(TARGET app POST_BUILD COMMAND app)
// cmake: add_custom_target(check COMMAND app wrong)
// cmake: add_custom_target(script COMMAND false)
// cmake: file(WRITE ${CMAKE_BINARY_DIR}/broken.c "int broken(")
// cmake: add_library(broken EXCLUDE_FROM_ALL ${CMAKE_BINARY_DIR}/broken.c)
// cmake: add_custom_target(tolerant COMMAND app wrong || true)
// cmake: add_dependencies(broken tolerant)
// $ cmake-sensorium build && sensorium runs
// exit 1
// $ cmake-sensorium build --target check
// exit 2
// + a test failed: the build runs app
// - Clang
// + failed: \d{8}-\d{6}-\w{6} app, run by the build
// $ sensorium doctor
// + checked 2 thing
// $ cmake-sensorium build --target script
// exit 2
// + it is not Clang that failed
// $ cmake-sensorium test --target broken
// exit 2
// + has to build with Clang
// - a test failed
