// Question: why does resolving the alias "ls" overflow the stack?
// Answer: "ls" stands for "dir" and "dir" for "ls", and resolve follows them for ever.
// Cause: resolve

#include <stdio.h>
#include <string.h>

struct alias {
  const char* name;
  const char* target;
};

static const struct alias aliases[] = {{"q", "quit"}, {"ls", "dir"}, {"dir", "ls"}};

static const char* resolve(const char* name) {
  for (size_t index = 0; index < sizeof aliases / sizeof *aliases; ++index) {
    if (strcmp(aliases[index].name, name) == 0) return resolve(aliases[index].target);
  }
  return name;
}

static void run_command(const char* typed) { puts(resolve(typed)); }

int main(void) {
  run_command("q");
  run_command("ls");
  return 0;
}

// $ ulimit -s 8192 && cmake-sensorium test
// exit 8
// $ sensorium doctor
// + stack overflow
// + resolve\(name="ls"\)
// + resolve\(name="dir"\)
// + run_command\(typed="ls"\)
// $ test "$(sensorium doctor | wc -c)" -le 4096
// $ test "$(sensorium tree last | wc -l)" -le 220
