// Question: which freed memory does the scheduler read?
// Answer: retry_first keeps a reference into the vector across add, which reallocates it, and
// delay_for reads through that reference.

#include <cstdio>
#include <vector>

struct Job {
  int id;
  int attempts;
};

int delay_for(const Job& job, int base_ms) {
  return base_ms << job.attempts;  // @read
}

class Scheduler {
 public:
  void add(Job job) { jobs_.push_back(job); }

  int retry_first() {
    const Job& first = jobs_.front();
    add({first.id, first.attempts + 1});
    return delay_for(first, 250);
  }

 private:
  std::vector<Job> jobs_;
};

int main() {
  Scheduler scheduler;
  scheduler.add({.id = 61, .attempts = 1});
  std::printf("%d\n", scheduler.retry_first());
}

// variants: asan
// record:
// exit 1
// $ sensorium doctor
// + heap-use-after-free
// + dead object's fields
// + freed by thread.*\n.*#0 .*\n.*#\d+ .*(Scheduler::add|std::vector<Job)
// + (L|:)@read\b
// + delay_for\(.*base_ms=250\)
// + Scheduler::add\(.*job=Job\{id=61, attempts=2\}\)
// $ sensorium exceptions last
// + delay_for raise AddressSanitizer.* L@read\b
// + ^dispositions: uncaught 1$
