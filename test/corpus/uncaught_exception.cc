// Question: which lookup throws the std::out_of_range that ends the program?
// Answer: name_of leaves the blank before '=' in place, so the map is asked for "width ".
// Cause: name_of

#include <cstdio>
#include <map>
#include <string>

using Limits = std::map<std::string, int>;

std::string name_of(const std::string& line) { return line.substr(0, line.find('=')); }

int limit_for(const Limits& limits, const std::string& name) {
  return limits.at(name);  // @lookup
}

bool within_limit(const Limits& limits, const std::string& line) {
  return std::stoi(line.substr(line.find('=') + 1)) <= limit_for(limits, name_of(line));
}

int main() {
  const Limits limits = {{"height", 1080}, {"width", 1920}};
  for (const char* line : {"height=600", "width = 800"}) {
    std::printf("%d\n", within_limit(limits, line));
  }
}

// variants: O0 libc++
// record:
// exit 134
// $ sensorium doctor
// + std::out_of_range
// + (L|:)@lookup\b
// + limit_for\(.*name="width "\)
// + name_of\(line="width = 800"\) -> "width "
// $ sensorium exceptions last
// + limit_for raise std::out_of_range.* L@lookup\b
// + ^dispositions: uncaught \d+$
