#pragma once

#include <string>
#include <vector>

struct Parcel {
  std::string label;
  int grams;
};

int Postage(int grams);
int Invoice(const std::vector<Parcel>& parcels);
int Zone(int postcode);
long Count(int times);
