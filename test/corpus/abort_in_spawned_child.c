// Question: why does the tool that the test spawns abort?
// Answer: parse_mode reads "0644" as decimal, and 644 has bits that a file mode cannot have.
// Cause: parse_mode

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

static int parse_mode(const char* text) { return atoi(text); }

static void apply_mode(int mode) {
  if (mode & ~0777) abort();  // @abort
}

static int run_tool(char* program, char* mode) {
  char* arguments[] = {program, mode, NULL};
  char* environment[] = {"LANG=C", NULL};
  pid_t tool;
  int status = -1;
  if (posix_spawn(&tool, program, NULL, NULL, arguments, environment) == 0) {
    waitpid(tool, &status, 0);
  }
  return status;
}

int main(int argc, char** argv) {
  if (argc == 1) return run_tool(argv[0], "0644") != 0;
  apply_mode(parse_mode(argv[1]));
  return 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + SIGABRT
// $ sensorium doctor "$(sensorium doctor | grep -Po 'sensorium doctor \K\d\S+')"
// + (L|:)@abort\b
// + parse_mode\(text="0644"\) -> 644
// + apply_mode\(mode=644\)
