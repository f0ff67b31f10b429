#include "depot.h"

#include <stdexcept>

int Postage(int grams) {
  if (grams > 500) return 700;  // @heavy
  return 300;                   // @light
}

int Invoice(const std::vector<Parcel>& parcels) {
  int total = 0;                          // @start
  for (const Parcel& parcel : parcels) {  // @loop
    if (parcel.grams == 0) {              // @empty
      continue;                           // @skip
    }
    const int cents = Postage(parcel.grams);  // @call
    total += cents;                           // @add
  }
  return total;  // @return
}

int Zone(int postcode) {
  const int zone = postcode / 1000;                  // @zone
  if (zone > 9) throw std::out_of_range("no zone");  // @throw
  return zone;
}

long Count(int times) {
  long sum = 0;
  for (int n = 0; n < times; ++n) {
    sum += n;  // @sum
  }
  return sum;
}
