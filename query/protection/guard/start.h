// Starts the command with its rights taken away.
#pragma once

#include <sys/types.h>

#include <csignal>

#include "query/protection/guard/messages.h"
#include "query/protection/guard/own_files.h"

namespace sensorium::guard {

struct Started {
  Failure failure;
  pid_t pid = -1;
  int listener = -1;  // Gives the calls that wait for a ruling.
};

// The command gets the guard's first three descriptors, and `signal_mask`.
Started Start(const Request& request, const OwnFiles& files, const sigset_t& signal_mask);

}  // namespace sensorium::guard
