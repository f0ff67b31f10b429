// A pointer with a length or an end is that range, and one beside some other number is not.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct point {
  int x, y;
};
struct slice {
  const char* data;
  size_t len;
};
struct line {
  char text[16];
  int length;
};
struct stack {
  int items[6];
  int count;
};
struct file {
  char name[8];
  size_t size;
  uint8_t mac[4];
};
struct node {
  struct node* next;
};
struct list {
  struct node* items;
  int count;
};

int first(const uint8_t* packet, size_t size) { return size > 0 ? packet[0] : 0; }
int copied(const void* from, size_t n) {
  char copy[8];
  memcpy(copy, from, n);
  return copy[0];
}
int letters(const char* s, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += s[i];
  return sum;
}
int forwarded(const char* word, int n) { return letters(word, n); }
const char* skip_blanks(const char* p, const char* end) {
  while (p < end && *p == ' ') ++p;
  return p;
}
int dot(const int* a, const int* b, int terms) {
  int sum = 0;
  for (int i = 0; i < terms; ++i) sum += a[i] * b[i];
  return sum;
}
int last_x(const struct point* points, size_t count) { return points[count - 1].x; }
int header(const uint8_t* p) { return p[0] + p[2]; }
int norm(const int v[3]) { return v[0]; }
int held(const struct slice* s, const struct line* l, const struct stack* k) {
  return (int)s->len + l->length + k->count;
}

int open_font(const char* name, int size) { return (int)strlen(name) + size; }
int nth(const int* row, size_t n) { return row[n]; }
int greet(const char* first, const char* last) { return strcmp(first, last) > 0; }
int distance(const struct point* start, const struct point* end) { return end->x - start->x; }
int grow(struct point* p, int size) { return p->x + size; }
int spelled(const uint8_t* utf8) { return (int)strlen((const char*)utf8); }
int negative(const char* text, int len) { return len < 0 ? text[0] : 0; }
int unpaired(const struct file* f, const struct list* l) { return (int)f->size + l->count; }

int main(int argc, char** argv) {
  const uint8_t packet[] = {0x10, 0, 0xfd, 7, 9};
  const int numbers[] = {1, 2, 3, 4};
  struct point points[] = {{1, 2}, {3, 4}};
  const char* text = "  ab left over";
  struct node node = {0};
  int sum =
      first(packet, 4) + copied(packet, 3) + forwarded(text, 3) + *skip_blanks(text, text + 4);
  sum += dot(numbers, numbers + 1, 2) + last_x(points, 2) + header(packet) + norm(numbers);
  sum += held(&(struct slice){text, 4}, &(struct line){"ok left over", 2},
              &(struct stack){{5, 6, 77}, 2});
  sum += open_font("Courier", 3) + nth(numbers, 2) + greet("Ada", "Byron");
  sum += distance(points, points + 1) + grow(points, 2) + spelled((const uint8_t*)"whole");
  sum += negative("all of it", -1);
  sum += unpaired(&(struct file){"a.txt", 2, {1, 0, 2, 0}}, &(struct list){&node, 1});
  printf("%d %d\n", sum, argv[argc - 1][0]);
}

// variants: O0 O2
// record: -- one "two words"
// $ for f in main first copied letters forwarded skip_blanks dot last_x header norm held; do sensorium frame last --fn $f; done
// + args: argc=3, argv=char\*\[3\]=\[".*app", "one", "two words"\]$
// + args: packet="\\x10\\(0|x00)\\xfd\\(a|x07)", size=4$
// + args: from="\\x10\\(0|x00)\\xfd", n=3$
// + args: s="  a", n=3$
// + args: word="  a", n=3$
// + args: p="  ab", end=0x[0-9a-f]+$
// + ^return: "ab"$
// + args: a=int\[2\]=\[1, 2\], b=int\[2\]=\[2, 3\], terms=2$
// + args: points=point\[2\]=\[point\{x=1, y=2\}, point\{x=3, y=4\}\], count=2$
// + args: p="\\x10\\(0|x00)\\xfd"~$
// + args: v=int\[3\]=\[1, 2, 3\]$
// + data="  ab"\?, len=4.*text="ok"\?, length=2.*items=int\[6\]=\[5, 6, \.\.\.\]\?, count=2
// - left over
// $ for f in open_font nth greet distance grow spelled negative unpaired; do sensorium frame last --fn $f; done
// + args: name="Courier", size=3$
// + args: row=1, n=2$
// + args: first="Ada", last="Byron"$
// + args: start=point#\d+\{x=1, y=2\}, end=point#\d+\{x=3, y=4\}$
// + args: p=point#\d+\{x=1, y=2\}, size=2$
// + args: utf8="whole"$
// + args: text="all of it", len=-1$
// + name="a.txt", size=2, mac="\\x01\\(0|x00)\\x02\\(0|x00)".*items=node#\d+, count=1
