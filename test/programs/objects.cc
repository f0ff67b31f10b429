// Fields, bases, identity, what a call changed, and how far pointers are followed.
#include <cstdio>
#include <cstring>
#include <new>

struct Root {
  int shared = 1;
  virtual ~Root() {}
};
struct Left : virtual Root {
  int value = 2;
};
struct Right : virtual Root {
  virtual int side() { return width; }
  int width = 3;
};
class Both : public Left, public Right {
 public:
  explicit Both(int given) : value(given) {}
  ~Both() override {}
  int side() override { return ++value; }

 private:
  int value;
};

struct Link {
  explicit Link(int id) : id(id) {}
  ~Link() {}
  int id;
  Link* next = nullptr;
};
struct Three {
  struct {
    struct {
      struct {
        int deepest;
        int other;
      } c;
      int other;
    } b;
    int other;
  } a;
  int other;
};
template <typename T>
struct Box {
  T inner;
};
struct Slice {
  const char* data;
  unsigned size;
};

int follow(const Link* link) { return link->next->id; }
int nest(Three three) { return three.a.b.c.deepest; }
int unwrap(Box<Box<Box<Box<int>>>> box) { return box.inner.inner.inner.inner; }
int size(Slice slice) { return static_cast<int>(slice.size); }
void fill(char* buffer, int* count, Link& link) {
  std::strcpy(buffer, "filled");
  *count = 6;
  link.id = 40;
}

int main() {
  Right* right = new Both(4);
  std::printf("%d\n", right->side());
  delete right;

  alignas(Link) char storage[sizeof(Link)];
  Link* first = new (storage) Link(10);
  first->~Link();
  Link* second = new (storage) Link(20);
  second->next = second;
  char buffer[16] = "old";
  int count = 0;
  fill(buffer, &count, *second);
  std::printf("%d %d %d\n", follow(second), nest({{{{9}}}}),
              size({"cut here", 3}) + unwrap({{{{8}}}}));
}

// variants: O0 O2 other-clang
// record: --text-view Slice:data,size
// $ sensorium grep last CALL
// 1x Both::Both\(this=<uninitialised>, given=4\)
// 1x Both::side\(
// 1x Both::~Both\(
// 1x Root::~Root\(
// $ for f in Both::side Link::~Link fill follow nest unwrap size; do sensorium frame last --fn $f; done
// + args: this=Both#1\{shared=1, Left::value=2, width=3, value=4\}$
// + ^out: this->value=5$
// + args: this=Link#(2|3)\{id=10, next=nullptr\}$
// + ^out: buffer="filled", \*count=6, link.id=40$
// + args: link=Link#(3|4)\{id=40, next=Link#(3|4)\}$
// - deepest=9
// + \{inner=8\}{4}$
// + args: slice="cut"$
// $ cmake-sensorium build --text-view Slice:data,length
// exit 2
// + description of 'Slice' does not fit: there is no member 'length'
