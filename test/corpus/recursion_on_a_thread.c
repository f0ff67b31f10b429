// Question: why does the worker thread crash?
// Answer: tilings stops only at a width of exactly 0, and from 7 it steps past that to -1.
// Cause: tilings

#include <pthread.h>
#include <stdio.h>

static long tilings(int width) {
  if (width == 0) return 1;
  return 3 * tilings(width - 2);
}

static long count_floor(int floor_width) { return tilings(floor_width); }

static void* worker(void* width) {
  printf("%ld\n", count_floor(*(int*)width));
  return NULL;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 * 1024);
  int width = 7;
  pthread_t thread;
  pthread_create(&thread, &attributes, worker, &width);
  return pthread_join(thread, NULL);
}

// record:
// exit 139
// $ sensorium doctor
// + stack overflow.* on thread main/#1$
// + tilings\(width=-\d{4,}\)
// + count_floor\(floor_width=7\)
// $ sensorium exceptions last
// + tilings raise SIGSEGV\(.stack overflow
// + ^dispositions: uncaught 1$
