// Freed memory is marked and not shown, and memory that is in use again is not marked.
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

struct Cell {
  long first, second, third;
};
struct Doc {
  explicit Doc(int pages) : pages(pages) {}
  ~Doc() {}
  long id = 0;
  int pages;
};

void cell_of(const Cell* cell, int step) {}
void text_of(const char* text, int step) {}
void view_of(std::string_view view, int step) {}
void doc_of(const Doc* doc, const int* pages, int step) {}
void release(Cell* cell) { std::free(cell); }  // @free
void* volatile kept;

void take(bool does_it) {
  if (does_it) kept = new (std::malloc(32)) Cell{7, 8, 9};
}

bool discard(char* text) { return std::free(text), false; }
bool is_blank(char* text) {
  if (text == nullptr || discard(text)) return true;
  return false;
}

int main() {
  auto* cell = static_cast<Cell*>(std::calloc(1, 32));  // @allocate
  *cell = {1, 2, 3};
  cell_of(cell, 1);
  release(cell);
  cell_of(cell, 2);
  cell = static_cast<Cell*>(std::malloc(32));
  *cell = {4, 5, 6};
  cell_of(cell, 3);
  kept = cell;

  char* text = strdup("made inside libc");
  kept = std::realloc(text, 5000);
  text_of(text == kept ? nullptr : text, 4);
  text_of(static_cast<char*>(kept), 5);

  std::string_view view;
  {
    const std::string owner(40, 'x');
    view = owner;
    view_of(view, 6);
  }
  view_of(view, 7);

  const Doc* doc = new Doc(12);
  doc_of(doc, &doc->pages, 8);
  delete doc;  // @delete
  doc_of(doc, &doc->pages, 9);
  is_blank(strdup("read before its free"));

  // The block is taken again by a call that is only counted.
  for (int n = 0; n < 100'100; ++n) take(false);
  release(cell);
  cell_of(cell, 10);
  take(true);
  cell_of(static_cast<Cell*>(kept), 11);
}

// variants: O0 O2 static
// record: --focus is_blank
// $ sensorium grep last step=
// + cell=Cell#\d+\{first=1, second=2, third=3\}, step=1
// + cell=Cell#\d+ \(freed\) by f\d+ release L@free, step=2
// + cell=Cell#\d+\{first=4, second=5, third=6\}, step=3
// + text=(\(freed\) by f1 main L\d+|nullptr), step=4
// + text="made inside libc", step=5
// + view="x{40}", step=6
// + view=\(freed\) by f1 main L\d+, step=7
// + pages=12 in Doc#\d+\+8, step=8
// + doc=Doc#\d+ \(destroyed\) \(freed\) by f1 main L@delete, pages=\(freed\) in Doc#\d+\+8 \(destroyed\) by f1 main L@delete, step=9
// + \(freed\) by f\d+ release L@free, step=10
// + \{first=7, second=8, third=9\}, step=11
// $ sensorium frame last --fn is_blank
// + LINE .*: text="read before its free"
// $ sensorium frame last --fn release
// + ^out: \*cell=Cell#\d+ \(freed\) by f\d+ release L@free$
// $ sqlite3 "$SENSORIUM_DIR"/traces/*.db 'SELECT made.size, made.line, qualname, ended.line FROM cpp_heap ended JOIN cpp_heap made ON made.id = ended.allocation_id JOIN frames ON frames.id = ended.frame_id JOIN code_objects ON code_objects.id = code_id'
// + ^32\|@allocate\|release\|@free$
