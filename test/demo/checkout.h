#ifndef CHECKOUT_H_
#define CHECKOUT_H_

#include <string>
#include <vector>

namespace shop {

struct Item {
  std::string name;
  int cents;
  int quantity;
};

// What the customer pays. Orders of 100.00 or more get 10% off; shipping is free from 50.00.
int Total(const std::vector<Item>& items);

}  // namespace shop

#endif  // CHECKOUT_H_
