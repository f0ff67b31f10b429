#include "shapes.h"

namespace {

struct Circle : Shape {
  explicit Circle(int given) : radius(given) {}
  int radius;
};
struct Label : Shape, Titled {
  int size = 9;
};

}  // namespace

std::unique_ptr<Shape> MakeCircle(int radius) { return std::make_unique<Circle>(radius); }
std::unique_ptr<Shape> MakeLabel() { return std::make_unique<Label>(); }
