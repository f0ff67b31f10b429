// What comes to lie where an object was is not taken for part of it.
#include <csetjmp>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <variant>

struct Named {
  explicit Named(const char* text) : name(text) {}
  ~Named() {}
  std::string name;
};
struct Canvas {
  Canvas() : pixels{} {}
  ~Canvas();
  char pixels[8192];
};
Canvas::~Canvas() = default;
struct Sheet {
  Sheet() : cells{} {}
  ~Sheet() {}
  char cells[8192];
};
struct Counter {
  explicit Counter(int start) : count(start) {}
  ~Counter() {}
  long id = 0;
  int count;
};

void fresh(const std::string& text) {}
void fresh_number(const int* number) {}
void below(int depth) { depth > 0 ? below(depth - 1) : fresh(std::string("on the stack")); }
void paint() { Canvas canvas; }

std::jmp_buf landing;
void jump() {
  Sheet sheet;
  std::longjmp(landing, 1);
}

int main() {
  std::make_unique<Named>("old");
  fresh(*std::make_unique<std::string>("on the heap"));

  alignas(Named) static char pool[sizeof(Named)];
  (new (pool) Named("old"))->~Named();
  fresh(*new (pool) std::string("in a pool"));

  {
    const Named named("old");
  }
  fresh(std::string("in the same slot"));

  std::variant<Named, std::string> either(std::in_place_index<0>, "old");
  fresh(either.emplace<1>("in a variant"));

  paint();
  below(2);
  if (setjmp(landing) == 0) jump();
  below(2);

  std::free(new (std::malloc(16)) Counter(1));
  fresh_number(new (std::malloc(16)) int[4]{} + 2);
}

// variants: O0 O2
// record:
// $ sensorium grep last fresh --kind CALL
// 6x fresh\(text="[a-z ]+"\)
// + fresh_number\(number=0\)
// - #|destroyed|freed
