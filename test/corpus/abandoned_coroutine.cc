// Question: why is the upload of three blocks never committed?
// Answer: drive resumes it once for each block, one time too few, and it is destroyed while it
// waits after the last.

#include <coroutine>
#include <cstdio>
#include <exception>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<promise_type> handle;
};

bool committed = false;

void send_block(int block) { std::printf("block %d\n", block); }

void commit() { committed = true; }

Task upload(int blocks) {
  for (int block = 0; block < blocks; ++block) {
    send_block(block);
    co_await std::suspend_always();  // @wait
  }
  commit();
}

void drive(Task task, int turns) {
  for (int turn = 0; turn < turns; ++turn) task.handle.resume();
  task.handle.destroy();
}

int main() {
  drive(upload(3), 3);
  return committed ? 0 : 1;
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium doctor
// - --test-fn
// + upload\(blocks=3\).*abandoned \(destroyed at L@wait\)
// $ sensorium tree last
// 1x upload\(
// 3x send_block\(
// $ sensorium grep last commit --kind CALL
// exit 1
