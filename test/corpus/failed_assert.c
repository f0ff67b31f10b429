// Question: why does the assertion on the reference count fail?
// Answer: the error path of decode releases the buffer that its caller also releases, so the
// second release finds refs=0.
// Cause: decode

#include <assert.h>

struct buffer {
  int refs;
  int length;
};

static void release(struct buffer* buffer) {
  assert(buffer->refs > 0);  // @assert
  --buffer->refs;
}

static int decode(struct buffer* buffer) {
  if (buffer->length >= 8) return 0;
  release(buffer);
  return -1;
}

static int receive(int length) {
  struct buffer buffer = {.refs = 1, .length = length};
  const int status = decode(&buffer);
  release(&buffer);
  return status;
}

int main(void) { return receive(64) != 0 || receive(3) != -1; }

// record:
// exit 134
// $ sensorium doctor
// + SIGABRT
// + buffer->refs > 0
// + (L|:)@assert\b
// + release\(buffer=.*refs=0, length=3
// + decode\(.*refs=1, length=3.*-> -1
