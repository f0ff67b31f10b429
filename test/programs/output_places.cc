// However output is buffered, each part of it lies after the call that came before it was printed.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>

int step(int n) { return n; }

int main(int count, char** /*arguments*/) {
  const char* const secret = std::getenv("API_TOKEN");
  if (count > 1) std::ios::sync_with_stdio(false);
  const auto print = [count](const char* text) {
    if (count > 1) {
      std::cout << text << '\n';
    } else {
      std::puts(text);
    }
  };
  step(1);
  print("after 1");
  // The buffer is flushed in the middle of a line, and the next line of stderr lands there.
  for (int n = 0; n < 1000; ++n) std::cout << "filler " << n << '\n';
  step(2);
  std::cerr << "after " << 2 << std::endl;
  step(3);
  errno = ENOENT;
  std::fprintf(stderr, "after %d: %m\n", 3);
  if (errno != ENOENT) return 1;
  step(4);
  if (write(STDOUT_FILENO, "after 4\n", 8) != 8) return 1;
  step(5);
  std::cout << "after " << 5 << '\n';
  step(6);
  // The two halves of a secret have different places.
  if (secret == nullptr) return 0;
  std::cout.write(secret, 8);
  step(7);
  std::cout << secret + 8 << '\n';
}

// variants: O0 O2 static
// record:
// $ cmake-sensorium test >/dev/null && ../places.sh
// + ^after 1 follows 1\nafter 2 follows 2\nafter 3 follows 3\nafter 4 follows 4\nafter 5 follows 5$
// $ cmake-sensorium run app -- unsynced 2>&1 | cat >/dev/null; ../places.sh
// + ^after 1 follows 1\nafter 2 follows 2\nafter 3 follows 3\nafter 4 follows 4\nafter 5 follows 5$
// $ API_TOKEN=k3Jx9QmZ7vLp2Rt8 cmake-sensorium run app | tail -1; grep -rlE 'k3Jx9QmZ|7vLp2Rt8' "$SENSORIUM_DIR"
// exit 1
// + ^k3Jx9QmZ7vLp2Rt8$
// - \.db
