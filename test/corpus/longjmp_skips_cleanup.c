// Question: why is a good record refused after a bad one?
// Answer: fail jumps out of decode_record before it clears busy, so the next call finds busy=1.
// A jump is not an exception.
// Cause: decode_record

#include <setjmp.h>
#include <stdio.h>

struct decoder {
  int busy;
};

static jmp_buf on_error;

static void fail(const char* reason) {
  puts(reason);
  longjmp(on_error, 1);  // @jump
}

static int decode_record(struct decoder* decoder, int length) {
  if (decoder->busy) return -2;
  decoder->busy = 1;
  if (length < 4) fail("short record");
  decoder->busy = 0;
  return length - 4;
}

static int try_decode(struct decoder* decoder, int length) {
  if (setjmp(on_error)) return -1;
  return decode_record(decoder, length);
}

int main(void) {
  struct decoder decoder = {0};
  try_decode(&decoder, 2);
  return try_decode(&decoder, 20) == 16 ? 0 : 1;
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium doctor
// + decode_record\(.*busy=0.*length=2\).*longjmp
// + decode_record\(.*busy=1.*length=20\) -> -2
// $ sensorium tree last
// + fail\(reason="short record"\).*longjmp at L@jump\b
// + try_decode\(.*length=2\) -> -1
// $ sensorium exceptions last
// exit 1
