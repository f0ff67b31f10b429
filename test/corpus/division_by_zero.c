// Question: why does the report die of SIGFPE?
// Answer: sensor 3 has no readings, so mean divides by a count of 0.
// Cause: sensor_mean

#include <stdio.h>

struct reading {
  int sensor;
  int value;
};

static const struct reading readings[] = {{1, 20}, {2, 31}, {1, 24}, {4, 18}};

static int mean(int sum, int count) {
  return sum / count;  // @divide
}

static int sensor_mean(int sensor) {
  int sum = 0, count = 0;
  for (size_t index = 0; index < sizeof readings / sizeof *readings; ++index) {
    if (readings[index].sensor != sensor) continue;
    sum += readings[index].value;
    ++count;
  }
  return mean(sum, count);
}

int main(void) {
  for (int sensor = 1; sensor <= 4; ++sensor) printf("%d\n", sensor_mean(sensor));
  return 0;
}

// record:
// exit 136
// $ sensorium doctor
// + SIGFPE
// + (L|:)@divide\b
// + \bmean\(sum=0, count=0\)
// + sensor_mean\(sensor=3\)
// $ sensorium grep last sensor=4
// exit 1
