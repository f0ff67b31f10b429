// A union shows one member, and a pointer to a base shows the whole object.
#include <cstdio>
#include <memory>
#include <vector>

#include "shapes.h"

struct Named {
  enum class Kind { kNothing, kCount, kRatio, kText } kind;
  union {
    int count;
    double ratio;
    const char* text;
  };
};
struct Coded {
  unsigned code : 3;
  union {
    long a;
    float b;
  } as;
};
union Bits {
  unsigned whole;
  float real;
};
union Loose {
  char small;
  const char* text;
};

template <typename T>
void see(T value) {
  (void)value;
}
double number(const Coded& coded) {
  switch (coded.code) {
    case 1:
      return static_cast<double>(coded.as.a);
    case 2:
      return coded.as.b;
  }
  return 0;
}
float real(Bits bits) { return bits.real; }
void halve(Named& named) {
  named.ratio = named.count / 2.0;
  named.kind = Named::Kind::kRatio;
}

int layer(const Shape* shape) { return shape->layer; }
int title(const Titled& titled) { return titled.title[0]; }
int all(const std::vector<std::unique_ptr<Shape>>& shapes) { return shapes[0]->layer; }

int main() {
  Named named = {Named::Kind::kCount, {7}};
  halve(named);
  see(named);
  named.kind = Named::Kind::kText;
  named.text = "words";
  see(named);
  named.kind = Named::Kind::kNothing;
  see(named);
  Coded coded = {2, {}};
  coded.as.b = 1.5F;
  Bits bits;
  bits.real = 2.5F;
  Loose loose;
  loose.small = 'x';
  see(loose);
  std::vector<std::unique_ptr<Shape>> shapes;
  shapes.push_back(MakeCircle(37));
  shapes.push_back(MakeLabel());
  std::printf("%g %g %d %d %d\n", number(coded), real(bits), layer(shapes[0].get()),
              title(dynamic_cast<Titled&>(*shapes[1])), all(shapes));
}

// variants: O0 libc++ other-clang
// cmake: add_library(shapes SHARED shapes.cc)
// cmake: target_link_libraries(app PRIVATE shapes)
// record:
// $ sensorium grep last 'see<' --kind CALL; for f in halve number real layer title all; do sensorium frame last --fn $f; done
// + value=Named\{kind=Named::Kind::kRatio, ratio=3.5\}\)
// + value=Named\{kind=Named::Kind::kText, text="words"\}\?\)
// + value=Named\{kind=Named::Kind::kNothing, \.\.\.\}\)
// + value=Loose\{small='x', \.\.\.\}\)
// + args: named=Named#\d+\{kind=Named::Kind::kCount, count=7\}$
// + ^out: named=Named#\d+\{kind=Named::Kind::kRatio, ratio=3.5\}$
// + args: coded=Coded#\d+\{code=2, as=.*\{b=1.5\}\}$
// + args: bits=Bits\{real=2.5, \.\.\.\}$
// + args: shape=Circle#\d+\{layer=2, radius=37\}$
// + args: titled=Label#\d+\{layer=2, title="top", size=9\}$
// + =\[Circle#\d+\{layer=2, radius=37\}, Label#\d+\{layer=2, title="top", size=9\}\]$
// $ sensorium flow last --value 37
