// Storing a call takes none of a fiber's stack, which cannot be made larger.
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

struct person {
  const char* name;
  const struct person* friend;
};

static ucontext_t home, away;
static struct {
  char below[4096];
  char stack[384];
} memory;

static int initial(const struct person* person) { return person->name ? person->name[0] : 0; }

static void fiber(void) {
  static const struct person ada = {"Ada"}, bob = {"Bob", &ada};
  initial(&bob);
}

int main(void) {
  memset(memory.below, 'x', sizeof memory.below - 1);
  getcontext(&away);
  away.uc_stack.ss_sp = memory.stack;
  away.uc_stack.ss_size = sizeof memory.stack;
  away.uc_link = &home;
  makecontext(&away, fiber, 0);
  swapcontext(&home, &away);
  printf("%zu untouched\n", strspn(memory.below, "x"));
}

// record:
// + ^4095 untouched$
// $ sensorium tree last
// + initial\(person=.*"Bob".*\) -> 66
