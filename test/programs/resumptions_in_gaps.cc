// A gap counts a coroutine's resumptions among its calls, and answers say so only where it does.
#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

void tick() {}
Task ticks(int count) {
  while (count-- > 0) {
    tick();
    co_await std::suspend_always{};
  }
}

int main(int argc, char**) {
  for (int count = 0; count < 100100; ++count) tick();
  if (argc == 1) return 0;
  const Task task = ticks(100);
  while (!task.handle.done()) task.handle.resume();
  task.handle.destroy();
}

// record:
// $ sensorium tree last --depth 1
// + ^TRUNCATED:
// - resumption
// record: -- resume
// $ sensorium tree last --depth 1
// + ^TRUNCATED: .*; a gap counts each resumption of a coroutine as a call$
