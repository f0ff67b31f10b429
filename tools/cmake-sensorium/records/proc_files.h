// What Linux says of a running process. Asking does not stop or signal it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>

#include "rt/abi/usage.h"

namespace sensorium::convert {

// The spool that the process records into. It tells a process from a later one with its pid.
std::optional<std::filesystem::path> SpoolOf(pid_t pid);

// In clock ticks since the machine started. Nothing if there is no such process, or it has ended.
std::optional<uint64_t> StartTimeOf(pid_t pid);

abi::Usage UsageOf(pid_t pid);

struct ThreadStatus {
  const char* state;  // `running`, `sleeping`, `waiting for I/O` or `stopped`.
  uint64_t cpu_ns;    // To the clock tick.
};

// By the system's ids, of those that have not ended.
std::map<int64_t, ThreadStatus> ThreadsOf(pid_t pid);

}  // namespace sensorium::convert
