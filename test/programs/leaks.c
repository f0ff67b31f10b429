/* doctor lists what a failing case did not free when its failure speaks of a leak, also behind an
   allocator of the test's own that never frees. */
#include <stdio.h>
#include <stdlib.h>

static int failures;
static int live_blocks;
static void* cache;

void* guarded_allocate(size_t size) {
  ++live_blocks;
  return (char*)malloc(size + 64) + 64;
}
void guarded_free(void* block) { --live_blocks; }

struct list {
  char* name;
};
struct list* list_new(void) {
  struct list* list = guarded_allocate(sizeof *list);
  list->name = guarded_allocate(41);  // @name
  return list;
}
void list_free(struct list* list) { guarded_free(list); }

#define CHECK(condition, complaint)                       \
  if (!(condition)) {                                     \
    printf("%s:%d: %s\n", __FILE__, __LINE__, complaint); \
    ++failures;                                           \
  }

void test_lists(void) {
  for (int n = 0; n < 3; ++n) list_free(list_new());  // @loop
  free(malloc(7));
  CHECK(live_blocks == 0, "memory leaks found");
}
void test_no_leak(void) {
  cache = malloc(900);
  CHECK(cache == NULL, "test_no_leak is wrong");
}

int main(void) {
  test_lists();
  test_no_leak();
  return failures != 0;
}

// $ cmake-sensorium run app; sensorium doctor --task test_lists
// + ^allocated and not freed.*\n  315 bytes in 3 block\(s\), by f\d+ guarded_allocate .*\n    from f\d+ list_new at leaks.c:@name\n    from f\d+ test_lists at leaks.c:@loop\n  and 3 other block
// $ sensorium doctor --task test_lists --json
// + "leaks": ?\{(.|\n)*"bytes": ?315
// $ sensorium doctor --task test_no_leak
// - not freed
