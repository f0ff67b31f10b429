// A coroutine's statements are one timeline, a window follows it across a suspension, and a region
// that is left alone is named.
#include <coroutine>
#include <cstdio>
#include <thread>

struct Job {
  struct promise_type {
    Job get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
std::coroutine_handle<> waiting;
struct Wait : std::suspend_always {
  void await_suspend(std::coroutine_handle<> handle) { waiting = handle; }
  int await_resume() { return 5; }
};

int scale(int n) {
  int sum = 0;
#pragma omp simd reduction(+ : sum)  // @region
  for (int i = 0; i < 2; ++i) sum += n;
  const int scaled = sum * 10;  // @scaled
  return scaled;
}

Job run(int start) {
  int level = scale(start);  // @first
  level += co_await Wait();  // @second
  start = scale(level);      // @third
  std::printf("%d\n", start);
}

int main() {
  run(1);
  scale(7);
  std::thread(waiting).join();
}

// variants: O0 O2 other-clang
// cmake: target_compile_options(app PRIVATE -fopenmp-simd)
// record: --focus run --focus scale --window run
// $ sensorium frame last --fn run
// + (?s)L@first +level=20\n.*YIELD.*RESUME.*L@second +level=25\n.*L@third +start=500\n
// $ sensorium grep last LINE --fn scale
// + L@region +sum=2\n.*L@scaled +scaled=20$
// + L@region +sum=50\n.*L@scaled +scaled=500$
// 2x scaled=
// $ sensorium frame last --fn scale
// + skipped.*L@region \(an OpenMP region\)
