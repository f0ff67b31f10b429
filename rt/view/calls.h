// The system calls that take paths, and what each does with them. libc's functions of the same
// names have the same arguments, so this serves both the preloaded library and the tracer.
#pragma once

#include <fcntl.h>

#include "rt/view/redirect.h"

namespace sensorium::view {

using CallArguments = long[6];

struct PathArgument {
  int position = -1;  // -1 if the call has no such argument.
  int directory = AT_FDCWD;
  Request request = {};
};

struct CallPaths {
  PathArgument first = {};
  PathArgument second = {};
};

CallPaths PathsOf(long number, const CallArguments& arguments);

}  // namespace sensorium::view
