// Whichever thread or case runs an initialiser, and whenever a signal comes, the hashes are the same.
#include <csignal>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <thread>

int costly(int n) { return n * 2; }
int failing(bool fail) { return fail ? throw std::runtime_error("not yet") : 1; }
thread_local int per_thread = costly(3);
std::once_flag once;

int lazy() {
  static const int value = costly(1);
  static thread_local const int own = costly(2);
  std::call_once(once, [] { costly(4); });
  return value + own + per_thread;
}
int retried(bool fail) {
  static const int value = failing(fail);
  return value;
}
void on_signal(int) { costly(5); }

int main(int, char** argv) {
  const bool other_first = argv[1][0] == 'o';
  std::signal(SIGUSR1, on_signal);
  if (other_first) std::raise(SIGUSR1);
  if (!other_first) lazy();
  std::thread(lazy).join();
  if (other_first) lazy();
  try {
    retried(true);
  } catch (const std::exception&) {
    std::printf("%d\n", retried(false) + (argv[1][0] == 'x' ? costly(6) : 0));
  }
}

// variants: O0 libc++
// record: -- main
// $ sensorium info last | grep ^fingerprint > main.txt; cat main.txt
// 2x ^fingerprint thread
// record: -- other
// $ sensorium info last | grep ^fingerprint | cmp - main.txt
// record: -- x
// $ sensorium info last | grep ^fingerprint | cmp - main.txt
// exit 1
