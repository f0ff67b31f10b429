#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 22];
static size_t used;

void* malloc(size_t size) {
  void* block = arena + used;
  used += (size + 16) / 16 * 16;
  return block;
}
void* calloc(size_t count, size_t size) { return malloc(count * size); }
void* realloc(void* old, size_t size) {
  return old == NULL ? malloc(size) : memmove(malloc(size), old, size);
}
void free(void* block) { (void)block; }
