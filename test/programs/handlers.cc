// A catch is accused of swallowing only when nothing lets the exception out.
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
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
void reads_in_vain() {
  try {
    fail();
  } catch (const std::exception& error) {
    const std::string text = error.what();
    (void)text;
  }
}
void lists_it(std::vector<std::string>& list) {
  try {
    fail();
  } catch (const std::exception& error) {
    const std::string text = error.what();
    list.push_back(text);
  }
}
void counts_it(int& failures) {
  try {
    fail();
  } catch (...) {
    ++failures;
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

void test_parse() { fail(); }
bool run(void (*body)()) {
  try {
    body();
  } catch (...) {
    return false;
  }
  return true;
}

std::error_code save() { return std::make_error_code(std::errc::io_error); }
void drops() { save(); }
bool checks() { return !save(); }

int main(int argc, char**) {
  if (argc > 1) return run(test_parse) ? 0 : 1;
  ignores();
  reads();
  reads_in_vain();
  std::vector<std::string> list;
  lists_it(list);
  int failures = 0;
  counts_it(failures);
  copies_it();
  keeps_it();
  drops();
  checks();
}

// variants: O0 libc++ other-clang
// record:
// $ sensorium exceptions last
// + SWALLOWED .*ignores
// + SWALLOWED .*reads_in_vain
// + ambiguous \(passed on\) .* reads L
// + ambiguous \(passed on\) .* lists_it L
// + ambiguous \(passed on\) .* counts_it L
// + SWALLOWED .*drops
// 3x SWALLOWED

// record: -- harness
// exit 1
// $ sensorium exceptions last
// + ambiguous \(reported\) .* run L
