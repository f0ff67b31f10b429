// One object's life among others at its address, and pointers into it.
#include <cstdio>
#include <new>
#include <utility>
#include <vector>

struct Doc {
  explicit Doc(int pages) : pages(pages) {}
  Doc(const Doc& other) : pages(other.pages) {}
  Doc(Doc&& other) : pages(std::exchange(other.pages, 0)) {}
  ~Doc() {}
  int print(int copies) { return copies; }
  long id = 0;
  char title[8] = "memo";
  int pages;
};
// Its copy constructor is implicit, so a new one can appear unseen.
struct Note {
  explicit Note(int size) : size(size) {}
  ~Note() {}
  int read(int times) { return times; }
  int size;
};
struct Plain {
  int n;
};

bool peek(const int* number) { return number != nullptr; }
bool spell(const char* text) { return text != nullptr; }
int touch(Plain* plain) { return plain->n; }
int twice(Plain* plain) { return touch(plain) + touch(plain); }
void grow(std::vector<int>& list, int by) { list.push_back(by); }

int main() {
  alignas(Doc) char storage[sizeof(Doc)];
  Doc* doc = new (storage) Doc(12);
  peek(&doc->pages);
  spell(doc->title);
  Doc copy(*doc);
  Doc moved(std::move(*doc));
  doc->~Doc();
  peek(&doc->pages);
  doc->print(111);
  doc = new (storage) Doc(13);
  doc->print(222);
  doc->~Doc();

  const Note original(5);
  Note* note = new (storage) Note(6);
  note->read(333);
  note->~Note();
  (new (storage) Note(original))->read(444);

  Plain plain = {7};
  std::vector<int> list;
  grow(list, 1800);
  grow(list, 2);
  std::printf("%d\n", twice(&plain) + touch(&plain));
}

// variants: O0 O2
// record:
// $ sensorium flow last --object Doc::Doc:this
// + pages=12\) +\[arg this\] +construction$
// + peek\(number=12 in Doc#1\+16\)
// + spell\(text="memo" in Doc#1\+8\)
// + copy construction of Doc#2 from it$
// + move construction of Doc#3 from it$
// 1x destruction$
// 1x peek\(
// + copies=111\).*USE AFTER DESTROY$
// + ^continuity: exact
// - copies=222
// $ sensorium flow last --object Note::read:this
// + times=333
// - times=444|USE AFTER DESTROY
// $ sensorium grep last times=444
// - destroyed
// $ sensorium flow last --object twice:plain
// 2x spanned by f\d+.*no LINE rows
// + 2 spanned, 1 unwitnessed \(e\d+\.\.e\d+\)$
// - exact
// $ sensorium flow last --object grow:list
// + by=2\)
// $ sensorium flow last --value 1800 --limit 1
// + \[arg by\]$
// + ^sightings: 4 event
// + continue with: .*--after e\d+$
// $ sensorium flow last --value "'1800'"
// exit 1
// $ sensorium flow last --object grow:lsit
// exit 1
// + list, by
// $ sensorium flow last --object grow:by
// exit 2
// + --value
