// A catch is accused of swallowing only when nothing lets the exception out.
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <system_error>
#include <vector>

std::exception_ptr kept;
std::vector<std::runtime_error> copies;

void fail() { throw std::runtime_error("no"); }
void remember() { kept = std::current_exception(); }
void ignores() {
  try {
    fail();
  } catch (...) {
  }
}
void reads() {
  try {
    fail();
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
void copies_it() {
  try {
    fail();
  } catch (const std::runtime_error& error) {
    copies.push_back(error);
  }
}
void keeps_it() {
  try {
    fail();
  } catch (...) {
    remember();
  }
}

std::error_code save() { return std::make_error_code(std::errc::io_error); }
void drops() { save(); }
bool checks() { return !save(); }

int main() {
  ignores();
  reads();
  copies_it();
  keeps_it();
  drops();
  checks();
}

// variants: O0 libc++ other-clang
// record:
// $ sensorium exceptions last
// + SWALLOWED .*ignores
// + SWALLOWED .*reads
// + SWALLOWED .*drops
// 3x SWALLOWED
