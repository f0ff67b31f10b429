// Dangling pointers and corrupt containers harm nothing, even with every signal blocked.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <string>
#include <vector>

struct Cell {
  long first;
  long second;
};
struct Holder {
  std::string text;
  std::vector<std::string> vector;
  std::map<int, std::string> map;
  std::list<int> list;
  std::deque<int> deque;
  std::forward_list<int> forward;
};

int cell(const Cell* pointer, int tag) { return pointer != nullptr ? tag : 0; }
int text(const char* pointer, int tag) { return pointer != nullptr ? tag : 0; }
int holder(const Holder* pointer) { return pointer != nullptr; }

int main() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  errno = EDOM;
  char* pages = static_cast<char*>(
      mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(pages, 'z', 8192);
  int sum = cell(reinterpret_cast<Cell*>(pages + 4096), 1);
  munmap(pages + 4096, 4096);
  sum += cell(reinterpret_cast<Cell*>(pages + 4096), 2);
  sum += cell(reinterpret_cast<Cell*>(pages + 4088), 3);
  sum += cell(reinterpret_cast<Cell*>(0xdeadbeefdeadbee0), 4);
  sum += text(pages + 4093, 5);

  // Each word is a small number, a wild one, or points back into the object.
  unsigned long words[sizeof(Holder) / sizeof(long)];
  unsigned long seed = 1;
  for (int round = 0; round < 2000; ++round) {
    for (unsigned long& word : words) {
      seed = seed * 6364136223846793005 + 1442695040888963407;
      const unsigned long inside =
          reinterpret_cast<unsigned long>(&words[(seed >> 40) % std::size(words)]);
      word = seed >> 62 == 0 ? seed >> 58 : seed >> 62 == 1 ? seed : inside;
    }
    sum += holder(reinterpret_cast<Holder*>(words));
  }

  void* fenced = std::aligned_alloc(4096, 4096);
  mprotect(fenced, 4096, PROT_NONE);
  sum += cell(static_cast<Cell*>(fenced), 6);
  mprotect(fenced, 4096, PROT_READ | PROT_WRITE);
  std::free(fenced);
  sum += cell(static_cast<Cell*>(fenced), 7);
  std::printf("%d %d %d\n", sum, errno == EDOM, dup(0));
}

// variants: O0 libc++ asan tsan
// record:
// + ^2028 1 \d+$
// $ sensorium grep last tag=
// + pointer=<unreadable>, tag=2
// + pointer=Cell#\d+\{first=\d+, second=<unreadable>\}, tag=3
// + pointer=<unreadable>, tag=4
// + pointer="zzz"~, tag=5
// + pointer=<unreadable>, tag=6
// $ sensorium info last
// + CALL 2008 +RETURN 2008 +RAISE 0
