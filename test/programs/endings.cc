// Each fatal ending is a RAISE at its line, under frames that keep their arguments.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

volatile int zero = 0;

int divide(int n) {
  const int doubled = 2 * n;
  return doubled / zero;  // @divide
}
size_t measure(const char* text) {
  return std::strlen(text) + 1;  // @measure
}
int element(const std::vector<int>& numbers) {
  return numbers.at(9);  // @element
}
int descend(int depth) { return zero != 0 ? 0 : descend(depth + 1) * 3 + zero; }
void die(int number) {
  std::raise(number);  // @die
}

int main(int, char** argv) {
  const std::string mode = argv[1];
  if (mode == "divide") return divide(21);
  if (mode == "libc") return static_cast<int>(measure(argv[2]));
  if (mode == "terminate") return element({1, 2});
  if (mode == "overflow") std::thread(descend, 0).join();
  if (mode == "pipe") die(SIGPIPE);
  if (mode == "kill") die(SIGKILL);
}

// variants: O0 O2
// record: -- divide
// exit 136
// $ sensorium grep last divide
// + divide\(n=21\)
// + divide raise SIGFPE.* L@divide$
// record: -- libc
// $ sensorium grep last measure
// + measure\(text=nullptr\)
// + measure raise SIGSEGV.* L@measure$
// record: -- terminate
// $ sensorium grep last raise
// + element raise std::out_of_range\('vector.* L@element$
// + element raise SIGABRT\('std::terminate'\)
// record: -- overflow
// $ sensorium grep last raise --kind RAISE
// + descend raise SIGSEGV\('stack overflow'\)
// record: -- pipe
// $ sensorium grep last raise
// + die raise SIGPIPE\(''\)$
// $ sensorium failures last
// + SIGPIPE at endings.cc:@die \(last recorded line\)$
// record: -- kill
// exit 137
// $ sensorium tree last
// + INCOMPLETE
// + die\(number=9\) \(open\)
