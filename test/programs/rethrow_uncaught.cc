// An exception that is thrown again with nothing left to catch it is the uncaught one.
#include <stdexcept>

void load() { throw std::runtime_error("no such table"); }

int main() {
  try {
    load();
  } catch (...) {
    throw;  // @again
  }
}

// variants: O0 libc++
// record:
// exit 134
// $ sensorium exceptions last
// + ^uncaught: std::runtime_error\('no such table'\)
// + main raise std::runtime_error.* L@again
// - ambiguous
