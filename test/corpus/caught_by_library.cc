// Question: who swallowed the exception that cut the report short?
// Answer: the recording cannot tell. It is thrown in overflow and caught inside std::ostream,
// which is not traced, so no function may be accused.

#include <cstdio>
#include <ostream>
#include <stdexcept>
#include <streambuf>

class Display : public std::streambuf {
 public:
  int shown = 0;

 protected:
  int overflow(int character) override {
    if (shown == 8) throw std::overflow_error("display is full");  // @throw
    ++shown;
    return character;
  }
};

void report(std::ostream& out, int degrees) { out << "outside: " << degrees; }

int main() {
  Display display;
  std::ostream out(&display);
  report(out, 21);
  std::printf("%d shown\n", display.shown);
  return display.shown == 11 ? 0 : 1;
}

// record:
// exit 1
// $ sensorium doctor
// + display is full
// - SWALLOWED
// $ sensorium exceptions last
// + Display::overflow raise std::overflow_error.* L@throw\b
// + ^dispositions: ambiguous 1$
// - SWALLOWED
