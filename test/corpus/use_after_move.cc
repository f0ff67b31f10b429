// Question: why does the audit log count no bytes for a message that was queued?
// Answer: send moves the text into the queue first, so Audit::note receives "".
// Cause: send

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

struct Queue {
  std::vector<std::string> waiting;
  void push(std::string text) { waiting.push_back(std::move(text)); }
};

struct Audit {
  size_t bytes = 0;
  void note(const std::string& text) { bytes += text.size(); }
};

void send(std::string text, Queue& queue, Audit& audit) {
  queue.push(std::move(text));
  audit.note(text);
}

int main() {
  Queue queue;
  Audit audit;
  send("pump 4 needs a new seal", queue, audit);
  std::printf("audited %zu bytes\n", audit.bytes);
  return audit.bytes == 23 ? 0 : 1;
}

// variants: O0 libc++
// record:
// exit 1
// $ sensorium doctor
// + Queue::push\(.*text="pump 4 needs a new seal"\)
// + Audit::note\(.*text=""\)
