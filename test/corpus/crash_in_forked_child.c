// Question: the parent only says that a worker died. Of what?
// Answer: in the second child, extension_of finds no dot in "Makefile", and is_source reads
// through the null pointer.

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char* extension_of(const char* file) { return strrchr(file, '.'); }

static int is_source(const char* extension) {
  return extension[1] == 'c';  // @read
}

static int index_in_worker(const char* file) {
  const pid_t worker = fork();
  if (worker == 0) _exit(is_source(extension_of(file)) ? 0 : 1);
  int status = 0;
  waitpid(worker, &status, 0);
  return WIFEXITED(status);
}

int main(void) {
  if (index_in_worker("main.c") && index_in_worker("Makefile")) return 0;
  puts("a worker died");
  return 1;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + SIGSEGV
// + Makefile
// $ sensorium doctor "$(sensorium doctor | grep -Po 'sensorium doctor \K\d\S+')"
// + (L|:)@read\b
// + is_source\(extension=nullptr\)
// + extension_of\(file="Makefile"\) -> nullptr
