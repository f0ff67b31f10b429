#include <memory>

struct Shape {
  virtual ~Shape() = default;
  int layer = 2;
};
struct Titled {
  virtual ~Titled() = default;
  const char* title = "top";
};

std::unique_ptr<Shape> MakeCircle(int radius);
std::unique_ptr<Shape> MakeLabel();
