/* A test's fakes of libc's functions get the test's calls, and none of the runtime's. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int faked;

int sigaction(int number, const struct sigaction* action, struct sigaction* old) {
  return (void)number, (void)action, (void)old, ++faked;
}
int pthread_key_create(pthread_key_t* key, void (*end)(void*)) {
  return (void)key, (void)end, ++faked;
}
int execve(const char* path, char* const* arguments, char* const* variables) {
  return (void)path, (void)arguments, (void)variables, ++faked;
}
void* dlsym(void* library, const char* name) { return (void)library, (void)name, ++faked, NULL; }
unsigned long getauxval(unsigned long type) { return (void)type, ++faked; }
int on_exit(void (*end)(int, void*), void* data) { return (void)end, (void)data, ++faked; }

int main(void) {
  sigaction(SIGTERM, NULL, NULL);
  execl("/no/such/program", "program", NULL);
  printf("%d\n", faked);
  fflush(stdout);
  *(volatile int*)NULL = 0;  // @crash
}

// record:
// exit 139
// + ^1$
// $ sensorium doctor
// + SIGSEGV.*faked_libc.c:@crash
// 1x ^  f\d+ e\d+ sigaction\(
