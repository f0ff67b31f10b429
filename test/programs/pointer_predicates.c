// Two pointers in a predicate compare as they do in C, whatever they point at.
struct point {
  int x, y;
};

int same(const int* a, const int* b) { return a == b; }
int inside(const char* p, const char* end) { return p < end; }
int span(const struct point* low, const struct point* high) { return (int)(high - low); }
int raw(void* one, void* other) { return one == other; }

int main(void) {
  int x = 5, y = 5;
  const char* text = "zebra apple";
  struct point points[4] = {{9, 9}, {1, 1}, {1, 1}, {0, 0}};
  return same(&x, &y) + !inside(text, text + 6) + (span(points, points + 3) != 3) + !raw(&x, &x);
}

// variants: O0 O2
// record:
// $ sensorium watch last --at same --expr 'a == b'
// exit 1
// $ sensorium watch last --at same --expr 'a != b && *a == *b && a == 5 && a != 0'
// $ sensorium watch last --at inside --expr 'p > end'
// exit 1
// $ sensorium watch last --at inside --expr 'p < end && end - p == 6 && p + 6 == end'
// $ sensorium watch last --at span --expr 'high - low == 3 && low < high && low->x > high->x'
// $ sensorium watch last --at raw --expr 'one == other'
// $ sensorium watch last --at same --expr 'a * b == 25'
// exit 3
// + write `\*p` for what it points at
