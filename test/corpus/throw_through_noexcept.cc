// Question: why does the program terminate although main catches every exception?
// Answer: Journal::flush throws under the noexcept Journal::close, so no handler is ever entered.

#include <cstdio>
#include <stdexcept>

class Journal {
 public:
  void append(int bytes) { pending_ += bytes; }
  void close() noexcept { flush(); }

 private:
  void flush() {
    if (pending_ > room_) throw std::length_error("journal is full");  // @throw
    room_ -= pending_;
    pending_ = 0;
  }

  int pending_ = 0;
  int room_ = 512;
};

int main() {
  try {
    Journal journal;
    journal.append(700);
    journal.close();
  } catch (...) {
    std::puts("the journal was not saved");
  }
}

// variants: O0 O2
// record:
// exit 134
// $ sensorium doctor
// + std::length_error\(.journal is full
// + (L|:)@throw\b
// + Journal::close\(.*pending_=700, room_=512
// $ sensorium exceptions last
// + ^dispositions: uncaught \d+$
// $ sensorium grep last main --kind HANDLED
// exit 1
