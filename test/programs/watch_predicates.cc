// What `watch` reads, and what it declines to read, with and without a focus.
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace shop {
enum class Tier { Guest, Member, Gold };
enum Flags { kRush = 1, kGift = 4 };
struct Node {
  int id;
  Node* next;
};
int opened = 0;

struct Till {
  int ring(Tier tier, int flags, char code, const std::string& note) {
    return total += static_cast<int>(tier) + flags + code + static_cast<int>(note.size());
  }
  int total = 10;
};

bool walk(Node* head, Node* tail, const int* cursor, const char* text, std::optional<int> limit) {
  return head == tail && cursor != nullptr && text != nullptr && limit;
}
int tally(const std::vector<int>& counts, const std::map<std::string, int>& stock, int* out) {
  *out = static_cast<int>(counts.size() + stock.size());
  return -7;
}
int login(const std::string& password) { return static_cast<int>(password.size()); }

int fill(int n) {
  std::vector<int> slots(30);
  slots[20] = n;
  int index = 2;
  {
    int index = 90;
    opened += index;
  }
  auto add = [&](int step) { index += step; };
  add(5);
  return index;
}
}  // namespace shop

int main() {
  using namespace shop;
  Till till;
  till.ring(Tier::Guest, kRush, 'a', "hi");
  till.ring(Tier::Gold, kRush | kGift, '\n', std::string(300, 'x'));
  Node last = {2, nullptr};
  Node first = {1, &last};
  const int zero = 0;
  walk(&first, &last, &zero, "", 0);
  walk(&last, &last, nullptr, "abc", std::nullopt);
  int out = 0;
  tally({1, 2, 3, 4, 5, 6, 7, 8, 9}, {{"nails", 3}}, &out);
  std::printf("%d %d %d\n", out, login("hunter2"), fill(6));
}

// record:
// $ w() { sensorium watch last --at "$1" --expr "$2" | grep ^sites; }; w Till 'tier == Tier::Gold && flags & 4'; w Till "code == 'a' and total == 10"; w Till 'note.size() == 300'; w walk 'head == tail'; w walk '!cursor'; w walk 'limit && text'; w walk "*text == 'a'"; w walk 'head->next != nullptr && head->id == 1'
// 8x ^sites: 2 +evaluated: 2 +hits: 1 +not-captured: 0 +errors: 0$
// $ sensorium watch last --at walk --expr '*cursor == 0'
// + evaluated: 1 +hits: 1 +not-captured: 0 +errors: 1$
// + error: \*cursor goes through a null
// $ sensorium watch last --at Till --expr 'note == "x" || tier == Tier::Glod'
// exit 3
// + note: truncated
// + NEVER RECORDED: Tier::Glod
// $ sensorium watch last --at tally --expr 'result / 2 == -3 && *out == 2 + 8 && stock["nails"] == 3 && 8 in counts'
// + HIT +e\d+ RETURN
// $ sensorium watch last --at tally --expr 'counts[8] == 9'
// exit 3
// + counts\[8\]: lies beyond what was captured
// $ sensorium watch last --at tally --expr '9 in counts'
// exit 3
// $ sensorium watch last --at login --expr 'len(password) > 3'
// exit 3
// + SENSORIUM_REDACT_ALLOW=password
// - hunter2
// $ sensorium watch last --at Till --expr 'flags > 9' --misses 1
// exit 1
// + margin 4: .*flags=5
// + 1 more; continue with: .*--misses 2$
// $ sensorium watch last --at fill --expr 'slots.size() == 30'
// exit 3
// + refocus \S+ --focus shop::fill$
// $ for e in 'a ** 2' '1 < a < 3' 'f(a)' 'a = 1' 'a >' "$(printf '(%.0s' {1..51})a$(printf ')%.0s' {1..51})"; do sensorium watch nowhere --at x --expr "$e"; echo "exit $?"; done
// 6x ^error: bad predicate .* at column \d+
// 6x ^exit 2$
// record: --focus fill
// $ sensorium watch last --at fill --expr 'slots[20] == 6 && index == 90'
// + SATISFIED at 1 of
// $ sensorium watch last --at fill --expr 'opened == 90 && index == 2'
// + SATISFIED at 1 of
// $ sensorium watch last --at 'fill::<lambda#1>' --expr 'index == 7 && step == 5'
// + ^sites: 2 +evaluated: 2 +hits: 1
