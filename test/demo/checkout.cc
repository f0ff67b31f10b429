#include "checkout.h"

namespace shop {
namespace {

int Price(const Item& item) { return item.cents * item.quantity; }

int PercentOf(int cents, int percent) { return percent / 100 * cents; }

int Discount(int subtotal) { return subtotal >= 10000 ? PercentOf(subtotal, 10) : 0; }

int Shipping(int subtotal) { return subtotal >= 5000 ? 0 : 495; }

}  // namespace

int Total(const std::vector<Item>& items) {
  int subtotal = 0;
  for (const Item& item : items) subtotal += Price(item);
  const int discount = Discount(subtotal);
  return subtotal - discount + Shipping(subtotal);
}

}  // namespace shop
