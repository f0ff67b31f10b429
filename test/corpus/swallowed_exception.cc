// Question: why is the imported total 30 short, with no error reported?
// Answer: parse_amount throws on "3O", with a letter O, and import_row drops the exception.

#include <cstdio>
#include <stdexcept>
#include <string>

int parse_amount(const std::string& field) {
  if (field.find_first_not_of("0123456789") != std::string::npos) {
    throw std::invalid_argument("not an amount: " + field);  // @throw
  }
  return std::stoi(field);
}

void import_row(const std::string& field, int& total) {
  try {
    total += parse_amount(field);
  } catch (const std::exception&) {  // @catch
  }
}

int main() {
  int total = 0;
  for (const char* field : {"120", "3O", "50"}) import_row(field, total);
  std::printf("total %d\n", total);
  return total == 200 ? 0 : 1;
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium doctor
// + not an amount: 3O
// + (?i)swallowed.*import_row
// $ sensorium exceptions last
// + parse_amount raise std::invalid_argument.* L@throw\b
// 1x SWALLOWED .*import_row L@catch\b
// + ^dispositions: swallowed 1$
