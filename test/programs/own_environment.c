/* A child that is given an environment of its own sees just that, and it and its child are recorded. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static void start(char* program, char* argument, char** variables) {
  char* arguments[] = {program, argument, NULL};
  pid_t child;
  fflush(stdout);
  if (posix_spawnp(&child, program, NULL, NULL, arguments, variables) == 0) waitpid(child, NULL, 0);
}

int main(int argc, char** argv, char** variables) {
  char* own[] = {"ONLY=this", NULL};
  if (argc == 1) {
    start("env", NULL, own);
    start(argv[0], "child", own);
    return 0;
  }
  for (char** variable = variables; *variable != NULL; ++variable) puts(*variable);
  if (argv[1][0] == 'c') start(argv[0], "grandchild", variables);
  return getenv("SENSORIUM_SPOOL") != NULL;
}

// variants: O0 static
// record:
// 3x ^ONLY=this$
// + 3 traces
