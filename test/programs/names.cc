// Names hold no path, line, hidden namespace or default argument, and lambdas count in source order.
#include <string>
#include <type_traits>
#include <vector>

namespace shop {
inline namespace v3 {
template <typename T, int kSlots = 4>
struct Shelf {
  bool operator<(const Shelf&) const { return false; }
  explicit operator const char*() const { return "shelf"; }
  template <typename U, typename = std::enable_if_t<std::is_integral_v<U>>>
  int put(U) {
    return kSlots;
  }
  friend int weigh(Shelf) { return 2; }
  int filled = [] { return 5; }();
};
}  // namespace v3
namespace {
int hidden();
template <typename Action>
int apply(Action action) {
  return action(1);
}
}  // namespace

const auto twice = [](int n) { return 2 * n; };
int early() { return hidden(); }
namespace {
int hidden() { return 3; }
}  // namespace

template <bool kFirst>
int choose() {
  if constexpr (kFirst) {
    return [] { return 1; }();
  } else {
    return [] { return [] { return 2; }(); }();
  }
}

int run() {
  struct Local {
    int get() { return 4; }
  };
  auto generic = [](auto n) { return n; };
  return apply(generic) + Local().get();
}
__attribute__((const)) int square(int n) { return n * n; }
}  // namespace shop

int main() {  // @main
  shop::Shelf<std::vector<std::string>> shelf;
  shop::square(2);
  return (shelf < shelf) + !static_cast<const char*>(shelf) + shelf.put('c') + weigh(shelf) +
         shop::twice(1) + shop::early() + shop::choose<false>() + shop::run();
}

// variants: O0 O2 other-clang
// record:
// exit 18
// $ sensorium grep last CALL
// + shop::Shelf<std::vector<std::string>>::operator<\(
// + shop::Shelf<std::vector<std::string>>::operator const char\*\(
// + shop::Shelf<std::vector<std::string>>::put<char>\(
// + shop::Shelf<std::vector<std::string>>::filled::<lambda#1>\(
// + shop::weigh\(
// + shop::twice::<lambda#1>\(n=1\)
// + shop::hidden\(
// + shop::choose<false>::<lambda#2>::<lambda#1>\(
// + shop::apply<shop::run::<lambda#1>>\(
// + shop::run::<lambda#1><int>\(n=1\)
// + shop::run::Local::get\(
// + shop::square\(n=2\)
// - v3|anonymous|allocator|\.cc
// record: -D CMAKE_CXX_FLAGS=-no-integrated-cpp
// $ sensorium grep last CALL; sensorium frame last --fn main
// + shop::hidden\(
// + /names.cc:@main$
// - CALL +std::
