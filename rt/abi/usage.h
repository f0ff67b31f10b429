#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace sensorium::abi {

// What a process has used. A zero was not measured.
struct Usage {
  uint64_t cpu_ns;
  uint64_t peak_bytes;
};

constexpr Usage UsageIn(const rusage& usage) {
  const uint64_t seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
  const uint64_t microseconds = usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
  return {seconds * 1'000'000'000 + microseconds * 1000, static_cast<uint64_t>(usage.ru_maxrss)
                                                             << 10};
}

}  // namespace sensorium::abi
