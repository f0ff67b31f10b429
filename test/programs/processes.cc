// Each child has a trace of its own, linked both ways, however it was started.
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

int work(int n) { return n; }
int reap() {
  int status = 0;
  wait(&status);
  return WEXITSTATUS(status);
}
// The child returns through frames that were opened before it existed.
bool split(int depth) { return depth == 0 ? fork() == 0 : split(depth - 1); }

int main(int argc, char** argv) {
  if (argc > 1) return work(std::atoi(argv[1]));
  if (split(100)) _exit(work(11));
  int sum = reap();

  char* arguments[] = {argv[0], const_cast<char*>("12"), nullptr};
  char* no_variables[] = {nullptr};
  posix_spawn(nullptr, argv[0], nullptr, nullptr, arguments, no_variables);
  sum += reap();
  if (vfork() == 0) _exit(execle(argv[0], argv[0], "13", nullptr, no_variables));
  sum += reap();
  sum += WEXITSTATUS(std::system(("(" + std::string(argv[0]) + " 14; exit $?)").c_str()));
  // Behind libc's back: this child records nothing, and leaves its parent's spool alone.
  if (syscall(SYS_fork) == 0) _exit(work(15));
  std::printf("%d\n", work(sum + reap()));
}

// variants: O0 static
// record:
// + ^65$
// $ sensorium grep last work --kind CALL
// + work\(n=65\)
// + matches: 1$
// $ for run in $(sensorium info last | grep -A4 "^child runs" | grep -oE '[0-9]{8}-[0-9]{6}-\w{6}'); do sensorium grep $run work; sensorium info $run; done
// + work\(n=11\)
// + work\(n=12\)
// + work\(n=13\)
// + work\(n=14\)
// 4x ^parent
// - INCOMPLETE
// $ sensorium runs --all
// + exit:11 .*child
// + exit:12 .*child
// + exit:13 .*child
// $ sensorium runs --failed
// exit 1
