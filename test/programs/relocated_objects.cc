// An object whose bytes were copied over a destroyed one is not that one.
#include <cstdlib>
#include <cstring>
#include <new>

struct Page {
  int number;
};
struct Doc {
  explicit Doc(int pages) : first{pages}, notes(new int(0)) {}
  Doc(const Doc&) = delete;
  ~Doc() {
    delete notes;
    notes = nullptr;
  }
  void print(int step) const {}
  Page first;
  int* notes;
};

int main() {
  Doc* docs = static_cast<Doc*>(std::malloc(2 * sizeof(Doc)));
  new (&docs[0]) Doc(10);
  new (&docs[1]) Doc(20);
  docs[0].~Doc();  // @destroy
  docs[0].print(1);
  std::memmove(static_cast<void*>(docs), docs + 1, sizeof(Doc));
  docs[0].print(2);
  docs[0].~Doc();
  std::free(docs);
}

// variants: O0 O2
// record:
// $ sensorium grep last print --kind CALL
// + this=Doc#1 \(destroyed\) by f1 main L@destroy, step=1
// + this=Doc#3\{first=Page\{number=20\}, notes=[^ ]*\}, step=2
// $ sensorium grep last ~Doc
// 2x RETURN +Doc::~Doc -> void$
// - destroyed
