// Every frame that an exception leaves is closed with it, whoever threw it.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <future>
#include <stdexcept>
#include <vector>

struct Own : std::runtime_error {
  using runtime_error::runtime_error;
};
struct Masked : std::runtime_error {
  Masked() : runtime_error("stored") {}
  const char* what() const noexcept override { return "computed"; }
};
struct Guard {
  ~Guard() {
    try {
      throw 7;
    } catch (int) {
    }
  }
};

void fail(const char* why) { throw Own(why); }  // @fail
void mismatched() {
  const Guard guard;
  try {
    fail("deep");
  } catch (int) {
  }
}
int element(const std::vector<int>& numbers) { return numbers.at(3); }  // @element
void masked() { throw Masked(); }
int worker() {
  fail("far");
  return 0;
}

int main() {
  try {
    mismatched();
  } catch (...) {  // @ignores
    std::puts("ignored");
  }
  try {
    element({1});
  } catch (const std::out_of_range& error) {
    std::puts(error.what());
  }
  try {
    masked();
  } catch (const std::exception&) {
  }
  try {
    std::async(std::launch::async, worker).get();
  } catch (const Own&) {
  }
}

// variants: O0 O2 libc++ static asan tsan other-clang
// record:
// $ sensorium tree last
// + fail\(why="deep"\) !! Own\('deep'\)
// + mismatched\(\) !! Own\('deep'\)
// + element\(.*\) !! std::out_of_range\('.*vector
// + masked\(\) !! Masked\('computed'\)
// + worker\(\) !! Own\('far'\)
// + main\(\) -> 0
// $ sensorium grep last ' L'
// 1x fail raise Own\('deep'\) L@fail
// 1x main handled Own\('deep'\) L@ignores
// + element raise std::out_of_range.* L@element
// + Guard::~Guard handled int
// + main raise Own\('far'\)
// + matches: 11$
