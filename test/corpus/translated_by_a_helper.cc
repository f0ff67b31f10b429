// Question: was the out_of_range lost when the default port was used instead of 80800?
// Answer: no. Its handler calls reject, whose ConfigError an enclosing try of the same function
// catches. Only that second exception is dropped.

#include <cstdio>
#include <stdexcept>

struct ConfigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

int checked(int port) {
  if (port > 65535) throw std::out_of_range("port is too large");
  return port;
}

[[noreturn]] void reject(const char* setting) { throw ConfigError(setting); }

int port_or_default(int port) {
  try {
    try {
      return checked(port);
    } catch (const std::out_of_range&) {  // @inner
      std::puts("checking the port");
      std::puts("it is no good");
      reject("port");
    }
  } catch (const ConfigError&) {  // @outer
    return 80;
  }
}

int main() { return port_or_default(80800) == 80 ? 1 : 0; }

// variants: O0 O2
// record:
// exit 1
// $ sensorium exceptions last
// + \(translated\) at e\d+ port_or_default L@inner\b.*std::out_of_range.*ConfigError\(.port
// + SWALLOWED at e\d+ port_or_default L@outer\b
// + ^dispositions: swallowed 1, ambiguous 1$
