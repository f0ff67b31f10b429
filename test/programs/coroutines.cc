// A coroutine is one frame, and only a real suspension is a YIELD.
#include <coroutine>
#include <cstdio>
#include <stdexcept>
#include <thread>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
struct Refuses : std::suspend_always {
  void await_suspend(std::coroutine_handle<>) { throw std::runtime_error("busy"); }
};

int scale(int n) { return n * 10; }
Task count(int limit) {
  co_await std::suspend_never{};
  for (int n = 0; n < limit; ++n) co_yield scale(n);  // @yield
}
Task refused() {
  try {
    co_await Refuses{};
  } catch (const std::runtime_error&) {
    scale(7);
  }
}

int main() {
  const Task whole = count(2);
  while (!whole.handle.done()) std::thread(whole.handle).join();
  whole.handle.destroy();
  const Task dropped = count(5);
  dropped.handle.resume();
  dropped.handle.destroy();
  const Task failing = refused();
  failing.handle.resume();
  std::printf("%d\n", failing.handle.done());
  failing.handle.destroy();
}

// variants: O0 O2 asan other-clang
// record:
// $ sensorium frame last --fn count
// 3x YIELD +count
// 3x RESUME +count
// + YIELD +count L@yield awaiting std::.*suspend_always
// + scale\(n=1\) -> 10
// + closed: return
// $ sensorium tree last
// + count\(limit=5\) \[coroutine\] ~ abandoned \(destroyed at L@yield\)
// + (?s)refused\(\) \[coroutine\] -> .*\n    f\d+ e\d+ scale\(n=7\)
// - \(open\)
