// Question: was the failure of the second migration swallowed?
// Answer: there is no proof of it. run keeps the exception for later, and the bug is that
// succeeded looks only at the count of steps.

#include <cstdio>
#include <exception>
#include <stdexcept>

void migrate(int version) {
  if (version == 2) throw std::runtime_error("column exists");  // @throw
}

class Upgrade {
 public:
  void run(int version) {
    ++steps_;
    try {
      migrate(version);
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  bool succeeded() const { return steps_ > 0; }

 private:
  int steps_ = 0;
  std::exception_ptr error_;
};

int main() {
  Upgrade upgrade;
  for (int version = 1; version <= 3; ++version) upgrade.run(version);
  if (!upgrade.succeeded()) return 0;
  std::puts("a broken upgrade reported success");
  return 1;
}

// record:
// exit 1
// $ sensorium doctor
// + column exists
// + succeeded\(.*\) -> true
// - SWALLOWED
// $ sensorium exceptions last
// + migrate raise std::runtime_error.* L@throw\b
// + Upgrade::run
// + ^dispositions: ambiguous 1$
// - SWALLOWED
