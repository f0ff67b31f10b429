// An exception with its own what() has the text that it holds, though what() is never run.
#include <cstdio>
#include <stdexcept>
#include <string>

#include "far.h"

struct Held : std::exception {
  const char* what() const noexcept override { return std::puts("ran"), detail.c_str(); }
  std::string message = "not this one";
  std::string detail = "a text that is too long to lie in the string itself";
};
struct Derived : Held {
  Derived() { detail = "short"; }
};
struct InPlace : std::exception {
  const char* what() const noexcept override { return buffer; }
  char buffer[16] = "in place";
};
struct Nested : std::exception {
  const char* what() const noexcept override { return inner.what(); }
  std::runtime_error inner{"nested"};
};
struct Lazy : std::runtime_error {
  explicit Lazy(const char* cause) : runtime_error(cause) {}
  const char* what() const noexcept override {
    whole = std::string("lazy: ") + runtime_error::what();
    return whole.c_str();
  }
  mutable std::string whole;
};
struct Framed : std::exception {
  const char* what() const noexcept override { return (whole = "[" + message + "]").c_str(); }
  std::string message = "inside";
  mutable std::string whole;
};
struct Standard : std::runtime_error {
  using runtime_error::runtime_error;
  int code = 4;
};
struct Plain {
  int code = 3;
  std::string message = "no base";
};

template <typename T>
void raise(T error) {
  try {
    throw error;
  } catch (...) {
  }
}

int main() {
  raise(Held());
  raise(Derived());
  raise(InPlace());
  raise(Nested());
  raise(Lazy("cause"));
  raise(Lazy(""));
  raise(Framed());
  raise(Standard("all of it"));
  raise(Plain());
  raise(Far());
  raise(std::string("a string"));
}

// variants: O0 libc++
// cmake: target_sources(app PRIVATE far.cc)
// record:
// - ran
// $ sensorium grep last raise --kind RAISE
// + Held\('a text that is too long to lie in the string itself'\)
// + Derived\('short'\)
// + InPlace\('in place'\)
// + Nested\('nested'\)
// + Lazy\('cause'~\)
// + Framed\('inside'~\)
// + Standard\('all of it'\)
// + Lazy\(<unread>\)
// + Plain\('no base'\)
// + Far\('defined elsewhere'~\)
// + std::string\('a string'\)
// $ sensorium frame last --fn 'raise<Standard>'
// + error=Standard(#\d+)?\{message="all of it", code=4\}
// $ sensorium grep last absent --fn 'raise<Standard>'
// exit 1
// $ sensorium grep last '[inside]' --fn 'raise<Framed>'
// exit 3
