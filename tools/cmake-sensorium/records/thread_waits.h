// What each thread of a running process waits for. Asking does not stop or signal it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "query/trace/wait_kind.h"

namespace sensorium::convert {

// A member that does not apply, or is not known, is 0 or empty.
struct SeenWait {
  bool operator==(const SeenWait&) const = default;

  int64_t tid = 0;
  trace::WaitKind kind = trace::WaitKind::kRunning;
  int64_t awaited = 0;  // The tid that holds the lock or is joined, or a child's pid.
  bool has_timeout = false;
  uint64_t address = 0;
  // If that lies among the variables of a program or a library: which, and its address there.
  std::string binary = {};
  uint64_t address_in_binary = 0;
  int64_t number = 0;          // Of the descriptor, or of the system call.
  std::string file_type = {};  // The descriptor's: `pipe`, `socket`, `device` or `file`.
};

// Empty if this process may not trace that one.
std::vector<SeenWait> WaitsOf(pid_t pid);

}  // namespace sensorium::convert
