// Question: what lies behind the unhelpful "cannot start"?
// Answer: check_port rejects 80800 with a std::range_error, which start replaces. Nothing is
// swallowed.

#include <stdexcept>

struct StartError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void check_port(int port) {
  if (port > 65535) throw std::range_error("port is too large");  // @first
}

int worker_port(int base, int worker) { return base * worker; }

void start(int base, int worker) {
  try {
    check_port(worker_port(base, worker));
  } catch (const std::range_error&) {
    throw StartError("cannot start");  // @second
  }
}

int main() {
  start(8080, 1);
  start(8080, 10);
}

// record:
// exit 134
// $ sensorium doctor
// + StartError\(.cannot start
// + std::range_error\(.port is too large
// + worker_port\(base=8080, worker=10\) -> 80800
// $ sensorium exceptions last
// + check_port raise std::range_error.* L@first\b
// + start raise StartError.* L@second\b
// + (?i)translated
// + ^dispositions: uncaught \d+,? ambiguous 1$
// - SWALLOWED
