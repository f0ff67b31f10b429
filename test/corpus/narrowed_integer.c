// Question: why does a 5 GiB upload fit a quota of 2 GiB?
// Answer: fits takes 32 bits, so the 5368709120 that upload_size returns arrives as 1073741824.
// Question: does the true size reach fits?
// Answer: no. It is seen once, as the result of upload_size.
// Cause: fits

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct upload {
  uint32_t chunks;
  uint32_t chunk_bytes;
};

static uint64_t upload_size(const struct upload* upload) {
  return (uint64_t)upload->chunks * upload->chunk_bytes;
}

static bool fits(uint32_t bytes, uint32_t quota) { return bytes <= quota; }

static bool admit(const struct upload* upload) { return fits(upload_size(upload), 1u << 31); }

int main(void) {
  const struct upload video = {.chunks = 5120, .chunk_bytes = 1 << 20};
  if (!admit(&video)) return 0;
  puts("an upload over the quota was admitted");
  return 1;
}

// variants: O0 O2
// record:
// exit 1
// $ sensorium doctor
// + upload_size\(.*chunks=5120.*\) -> 5368709120
// + fits\(bytes=1073741824, quota=2147483648\) -> true
// $ sensorium flow last --value 5368709120
// + ^sightings: 1 event
// + upload_size -> 5368709120
