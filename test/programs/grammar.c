/* Code under #line is placed in the file that it names, and a grammar in the source directory is
   traced although its parser is generated into the build tree. */
int parse(int people);

int main(int argc, char** argv) {
  (void)argv;
  return parse(argc - 1);
}

// variants: O0 O2
// cmake: configure_file(parser.c.in parser.c)
// cmake: target_sources(app PRIVATE ${CMAKE_BINARY_DIR}/parser.c)
// $ cmake-sensorium run --focus parse app
// exit 136
// $ sensorium doctor
// + SIGFPE.*bill.y:7\b
// - parser\.c|skeleton|changed
// $ sensorium frame last --fn parse
// + defined: .*bill.y:3\b
// + L3 .*total=70
// - L(1|2)\d\b
// $ sensorium frame last --fn share
// + caller: f2 parse at L4$
