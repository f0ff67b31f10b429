/* Valgrind finds the program's faults, and none in the runtime's reading of its values. */
#include <pthread.h>
#include <stdlib.h>

struct Text {
  char* data;
  size_t size;
};

static int ignore(const char* text, struct Text* unset) { return text == NULL || unset == NULL; }

static void* work(void* unused) {
  char* text = malloc(3);
  struct Text* unset = malloc(sizeof *unset);
  text[0] = 'a';
  ignore(text, unset);
  free(text);
  free(unset);
  ignore(text, unset);
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, argv);
  pthread_join(thread, NULL);
  work(NULL);
  char* small = malloc(1);
  small[argc - 1] = 0;
  free(small);
  return 0;
}

// cmake: add_test(NAME checked COMMAND valgrind -q --error-exitcode=9 --leak-check=full $<TARGET_FILE:app>)
// $ cmake-sensorium test -R checked -V --focus work
// - ^2: (==|--)\d
// $ sensorium tree last
// 4x ignore\(text=
// $ cmake-sensorium exec -- valgrind -q --error-exitcode=9 ../build.sensorium/app overflow
// exit 9
// 1x Invalid write
