// Question: why does the first customer's number change when a second one comes?
// Answer: admit frees the ticket that it returns, and the next one takes its memory.
// Cause: admit

#include <stdlib.h>

#include "harness.h"

struct ticket {
  long unused[2];
  int number;
};

static struct ticket* print_ticket(int number) {
  struct ticket* ticket = calloc(1, 3000);
  ticket->number = number;
  return ticket;
}

static struct ticket* admit(int number) {
  free(malloc(24));
  struct ticket* ticket = print_ticket(number);
  free(ticket);  // @free
  return ticket;
}

static void test_one(void) { CHECK(print_ticket(7)->number == 7); }
static void test_two(void) {
  const struct ticket* first = admit(41);
  print_ticket(42);
  CHECK(first->number == 41);
}

int main(void) {
  test_one();
  test_two();
  return failures != 0;
}

// $ cmake-sensorium test
// exit 8
// $ sensorium explain
// + ^  1\. admit at use_after_free.c:@free\n.*\n +the test passes if the memory that is freed here is left intact$
// $ sensorium doctor last
// + ^  1\. admit at
