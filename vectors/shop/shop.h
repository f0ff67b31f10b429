#include <stdexcept>
#include <string>
#include <vector>

namespace shop {

enum class Tier { kGuest, kMember };

struct Cart {
  explicit Cart(Tier tier) : tier(tier) {}
  ~Cart() {}

  void Add(int cents) { prices.push_back(cents); }

  int Total(int percent_off) const {
    int sum = 0;
    for (const int cents : prices) sum += cents;
    if (tier == Tier::kMember) sum -= sum * (percent_off / 100);  // Divides too early.
    return sum;
  }

  Tier tier;
  std::vector<int> prices;
};

inline int ParseCents(const std::string& text) {
  if (text.front() == 'x') throw std::invalid_argument("not a number: " + text);
  return std::stoi(text);
}

inline bool Load(Cart& cart, const std::string& text) {
  try {
    cart.Add(ParseCents(text));
  } catch (const std::invalid_argument&) {
    return false;
  }
  return true;
}

}  // namespace shop
