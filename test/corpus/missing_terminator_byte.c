// Question: which write goes past the end of its buffer?
// Answer: joined_size gives 11 for "assets" and "logo", leaving no room for the NUL that
// join_path stores.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t joined_size(const char* directory, const char* name) {
  return strlen(directory) + 1 + strlen(name);
}

static char* join_path(const char* directory, const char* name) {
  char* path = malloc(joined_size(directory, name));
  size_t used = 0;
  for (const char* from = directory; *from; ++from) path[used++] = *from;
  path[used++] = '/';
  for (const char* from = name; *from; ++from) path[used++] = *from;
  path[used] = '\0';  // @write
  return path;
}

int main(void) {
  char* path = join_path("assets", "logo");
  puts(path);
  free(path);
  return 0;
}

// variants: asan
// cmake: target_compile_options(app PRIVATE -fno-sanitize=object-size)
// record:
// exit 1
// $ sensorium doctor
// + heap-buffer-overflow
// + (L|:)@write\b
// + joined_size\(directory="assets", name="logo"\) -> 11
