// The launcher's side of a fork: relays a program's output and signals until it ends.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>

#include "query/base/files.h"
#include "query/base/process.h"
#include "rt/abi/usage.h"
#include "tools/cmake-sensorium/launcher/output_relay.h"
#include "tools/cmake-sensorium/launcher/stdin_watch.h"
#include "tools/cmake-sensorium/launcher/wait_sampler.h"

namespace sensorium::driver {

class Supervisor {
 public:
  // From here on, signals are queued for Wait and no longer end this process.
  Supervisor();

  // Gives the child the signal state that this process started with.
  void PrepareChild() const;

  // If this process's parent dies first, the child is asked to end, and then killed. It is
  // killed too, with all that it started, after `stop_after` seconds unless that is 0.
  // `on_usage` hears what the child has used so far, each second and once it has ended.
  WaitStatus Wait(pid_t child, OutputRelay& relay, StdinWatch& input, WaitSampler& waits,
                  double stop_after,
                  const std::function<void(const abi::Usage&, bool has_ended)>& on_usage) const;

 private:
  sigset_t original_mask_ = {};
  struct sigaction original_child_action_ = {};
  UniqueFd signals_;
};

// If a program left processes behind that still hold its output open, forks one to serve them.
void RelayForLeftoverProcesses(OutputRelay& relay);

// Exits with the same code, or dies of the same signal.
[[noreturn]] void EndAs(const WaitStatus& status);

}  // namespace sensorium::driver
