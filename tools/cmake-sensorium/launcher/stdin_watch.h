// Tells whether a launch took any bytes from its standard input, which a rerun could not be given.
// The kernel reports the reads, so the program keeps its own descriptor and nothing is read ahead.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <functional>

#include "query/base/files.h"

namespace sensorium::driver {

class StdinWatch {
 public:
  // For before the program starts. `on_consumed` is called at most once, by Check.
  explicit StdinWatch(std::function<void()> on_consumed);

  // False for a socket, whose reads are not all reported, or if the kernel has no watch to spare.
  bool can_tell() const { return can_tell_; }

  pollfd Event() const { return {notices_.get(), POLLIN, 0}; }
  void Check();

 private:
  std::function<void()> on_consumed_;
  UniqueFd notices_;
  off_t start_ = -1;  // In a regular file.
  bool can_tell_ = true;
};

}  // namespace sensorium::driver
