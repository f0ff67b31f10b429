#include <csignal>
#include <cstdio>
#include <thread>

#include "shop.h"

namespace shop {

bool LogIn(const std::string& user, const std::string& password) { return user < password; }

int Checkout() {
  Cart cart(Tier::kMember);
  for (const char* line : {"1200", "x7", "600", "x9"}) Load(cart, line);
  std::thread([] { LogIn("ann", "made-up"); }).join();
  std::printf("total %d\n", cart.Total(10));
  return 0;
}

int FirstPrice(const int* prices) { return *prices; }

int Import(const std::string& text) {
  try {
    return ParseCents(text);
  } catch (...) {
    throw std::runtime_error("import failed");
  }
}

void AwaitPayment(int order) { std::raise(order > 0 ? SIGKILL : 0); }

}  // namespace shop

int main(int argc, char** argv) {
  const std::string scene = argc > 1 ? argv[1] : "";
  if (scene == "crash") return shop::FirstPrice(nullptr);
  if (scene == "uncaught") return shop::Import("x3");
  if (scene == "killed") shop::AwaitPayment(shop::ParseCents("7"));
  return shop::Checkout();
}
