/* The ways out of a C function that are not a return. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int x, y;
} Point;
static jmp_buf recover;

static int jump(int depth) {
  if (depth == 0) longjmp(recover, 1);
  return jump(depth - 1) + 1;
}
static void quit_thread(void) { pthread_exit(NULL); }
static void* thread_main(void* unused) {
  quit_thread();
  return unused;
}
static int old_style(point, rows, cells)
Point point;
int rows;
int cells[];
{
  return point.x + rows + cells[0];
}
static int last(int n) { return n + 1; }
static int tail(int n) { __attribute__((musttail)) return last(n); }
static void goodbye(void) { puts("bye"); }
static void leave(int status) { exit(status); }

int main(void) {
  pthread_t thread;
  Point point = {1, 2};
  int cells[] = {30};
  if (setjmp(recover) == 0) jump(2);
  pthread_create(&thread, NULL, thread_main, NULL);
  pthread_join(thread, NULL);
  printf("%d %d\n", old_style(point, 3, cells), tail(4));
  atexit(goodbye);
  leave(5);
}

// variants: O0 O2 static tsan
// record:
// exit 5
// $ sensorium tree last --depth 9
// 3x jump\(depth=\d\).*longjmp
// + quit_thread\(\).*pthread_exit
// + ^  f\d+ e\d+ old_style\(point=Point\{x=1, y=2\}, rows=3, cells=30\) -> 34
// + tail\(n=4\) -> <unread>
// + last\(n=4\) -> 5
// + leave\(status=5\).*exit
// + goodbye\(\) -> void
// - \(open\)
// $ sensorium info last
// + RAISE 0
