// The standard library's containers and wrappers, as each library lays them out.
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <deque>
#include <expected>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <system_error>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

template <typename T>
void see(const T& value) {
  (void)value;
}

struct Counted {
  int calls;
  void operator()(int* number) const { delete number; }
};

struct Route : std::vector<int> {
  int id = 4;
};

void texts() {
  see(std::string("short"));
  see(std::string(7351, 'x'));
  see(std::string("a\0b\xff\\", 5));
  see(std::string(199, 'y') + "é");
  see(std::wstring(L"wide é"));
  see(std::u16string(u"\U0001F600"));
  see(std::string_view("window pane").substr(0, 6));
  see(std::filesystem::path("/a/b.txt"));
}

void sequences() {
  std::deque<int> queue;
  for (int number = 0; number < 3000; ++number) queue.push_back(number);
  queue.erase(queue.begin(), queue.begin() + 1020);
  see(queue);
  see(std::stack<int>(queue));
  see(std::stack<int, std::list<int>>({1, 2, 3}));
  see(std::queue<int>({4, 5}));
  see(std::vector<bool>{true, false, true});
  see(std::vector<std::vector<int>>{{1}, {2, 3}});
  see(std::list<short>{6, 7});
  see(std::forward_list<long double>{0.5L, 1.5L});
  const std::array<int, 3> numbers = {8, 9, 10};
  see(numbers);
  see(std::span(numbers));
  see(std::span<const int>(numbers).subspan(1));
}

void associations() {
  std::set<int> tree;
  for (int number = 100; number > 0; --number) tree.insert(number);
  see(tree);
  see(std::multimap<char, double>{{'b', 2.5}, {'a', 1}});
  see(std::unordered_map<std::string, int>{{"only", 11}});
  see(std::unordered_set<long>{12});
}

void wrappers() {
  see(std::optional<int>());
  see(std::optional<std::optional<int>>(13));
  see(std::variant<int, std::string>("second"));
  see(std::expected<int, std::string>(14));
  see(std::expected<long, std::string>(std::unexpected("bad")));
  see(std::tuple<int, char, std::string>(15, 'c', "t"));
  see(std::pair(16, true));
  see(std::unique_ptr<int, Counted>(new int(17), Counted{1}));
  see(std::make_shared<std::string>("shared"));
  see(std::shared_ptr<int>());
  see(std::atomic<unsigned>(18));
  see(std::chrono::milliseconds(19));
  see(std::make_error_code(std::errc::no_space_on_device));
  see(std::variant<std::pair<std::optional<int>, int>, int>(404));
  see(std::variant<std::variant<int, long>, char>(std::variant<int, long>(86000L)));
  see(std::optional<std::variant<int, long>>(87000L));
  see(std::array<unsigned char, 3>{1, 0, 2});
  see(Route{{5, 6}});
}

void fill(std::array<char, 4>& letters, std::span<char> more) {
  for (size_t i = 0; i < more.size(); ++i) more[i] = 'b';
  std::strcpy(letters.data(), "a");
}

int main() {
  std::array<char, 4> letters = {"old"};
  fill(letters, std::span(letters).first(2));
  texts();
  sequences();
  associations();
  wrappers();
}

// variants: O0 libc++ asan other-clang
// cmake: set_target_properties(app PROPERTIES CXX_STANDARD 23)
// record:
// $ for n in $(seq 41); do sensorium frame last --fn see --nth $n; done | grep ^args
// + value="short"$
// + value="x{200}"~\[7351\]$
// + value="a\\(0|x00)b\\xff\\\\"$
// + value="y{199}"~\[201\]$
// + value="wide é"$
// + value="😀"$
// + value="window"$
// + value="/a/b.txt"$
// + value=std::deque<int>\[1980\]=\[1020, 1021, 1022, 1023, 1024, 1025, 1026, 1027, \.\.\.\]$
// + value=std::stack<int>\[1980\]=\[2999, 2998, .*2992, \.\.\.\]$
// + value=std::stack<int, std::list<int>>\[3\]=\[3, 2, 1\]$
// + value=std::queue<int>\[2\]=\[4, 5\]$
// + value=std::vector<bool>\[3\]=\[true, false, true\]$
// + =\[std::vector<int>\[1\]=\[1\], std::vector<int>\[2\]=\[2, 3\]\]$
// + value=std::list<short>\[2\]=\[6, 7\]$
// + value=std::forward_list<long double>\[2\]=\[0.5, 1.5\]$
// + value=std::array<int, 3>\[3\]=\[8, 9, 10\]$
// + value=std::span<const int, 3>\[3\]=\[8, 9, 10\]$
// + value=std::span<const int.*>\[2\]=\[9, 10\]$
// + value=std::set<int>\[100\]=\[1, 2, 3, 4, 5, 6, 7, 8, \.\.\.\]$
// + value=std::multimap<char, double>\[2\]=\{'a': 1.0, 'b': 2.5\}$
// + value=std::unordered_map<std::string, int>\[1\]=\{"only": 11\}$
// + value=std::unordered_set<long>\[1\]=\[12\]$
// + value=nullopt$
// + value=13$
// + value="second"$
// + value=14$
// + value=std::unexpected\{error="bad"\}$
// + value=std::tuple<int, char, std::string>#\d+\{0=15, 1='c', 2="t"\}$
// + value=std::pair<int, bool>#\d+\{first=16, second=true\}$
// + value=17$
// + value="shared"$
// + value=nullptr$
// + value=18$
// + value=19ms$
// + value=error_code\{generic:28\}$
// + value=Route#\d+\{vector=std::vector<int>\[2\]=\[5, 6\], id=4\}$
// + value=404$
// + value=86000$
// + value=87000$
// + value="\\x01\\(0|x00)\\x02"$
// $ sensorium frame last --fn fill
// + args: letters=<output>, more=std::span<char.*>\[2\]=\[<output>, <output>\]$
// + ^out: letters="a"$
