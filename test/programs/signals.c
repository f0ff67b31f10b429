/* The program reads back its own dispositions, and its handlers run as they would. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>

static char* page;
static sigjmp_buf escape;
static volatile sig_atomic_t ticks;

static void show(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  printf("%d: %d %d %x %d\n", number, action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN,
         action.sa_flags, sigismember(&action.sa_mask, number));
}
static void repair(int number, siginfo_t* info, void* context) {
  if (info->si_addr == page && context) mprotect(page, 4096, PROT_READ | PROT_WRITE);
}
static void give_up(int number) { siglongjmp(escape, 1); }
static void tick(int number) { ticks = ticks + 1; }
static int poke(volatile char* at) { return *at = 1; }
static int spin(int n) { return n + 1; }

int main(void) {
  struct sigaction action = {.sa_sigaction = repair, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  const struct itimerval often = {{0, 200}, {0, 200}}, never = {{0, 0}, {0, 0}};
  stack_t stack;
  sigaltstack(NULL, &stack);
  printf("stack %d %zu\n", stack.ss_flags, stack.ss_size);
  show(SIGSEGV);
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &action, NULL);
  show(SIGSEGV);
  poke(page);
  show(SIGSEGV);

  signal(SIGSEGV, give_up);
  show(SIGSEGV);
  if (sigsetjmp(escape, 1) == 0) poke(page + (1L << 46));
  signal(SIGABRT, SIG_IGN);
  raise(SIGABRT);
  show(SIGABRT);
  sysv_signal(SIGUSR1, tick);
  raise(SIGUSR1);
  show(SIGUSR1);

  siginterrupt(SIGALRM, 1);
  signal(SIGALRM, tick);
  show(SIGALRM);
  setitimer(ITIMER_REAL, &often, NULL);
  while (ticks < 300) spin(ticks);
  setitimer(ITIMER_REAL, &never, NULL);
  return 0;
}

// variants: O0 static
// record:
// exit 0
// $ sensorium tree last --limit 30
// + (?s)poke\(at=<unreadable>\) -> 1.*\n    f\d+ e\d+ repair\(number=11
// + poke\(at=<unreadable>\).*SIGSEGV
// + main\(\) -> 0
// $ sensorium info last
// + RAISE 1
// + calls_inside_probes
