// Question: is "no workers" what became of the bad setting "1O"?
// Answer: no. The handler drops the invalid_argument and ends; the later throw is a check of its
// own, and nothing was translated.

#include <cstdio>
#include <stdexcept>
#include <string>

int parse_count(const std::string& text) {
  if (text.find_first_not_of("0123456789") != std::string::npos) throw std::invalid_argument(text);
  return std::stoi(text);
}

int worker_count(const std::string& setting) {
  int count = 0;
  try {
    count = parse_count(setting);
  } catch (const std::invalid_argument&) {  // @catch
  }
  if (count == 0) throw std::runtime_error("no workers");
  return count;
}

int main() {
  try {
    std::printf("%d\n", worker_count("1O"));
  } catch (const std::exception& error) {  // @report
    std::puts(error.what());
    return 1;
  }
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium exceptions last
// + \(no return\) at e\d+ worker_count L@catch\b
// + \(reported\) at e\d+ main L@report\b
// - translated
// - SWALLOWED
