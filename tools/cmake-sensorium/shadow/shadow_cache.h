// Which of the user's cache entries the shadow tree takes over, and with what values.
#pragma once

#include "tools/cmake-sensorium/shadow/cmake_cache.h"
#include "tools/cmake-sensorium/shadow/project.h"

namespace sensorium::driver {

// The user's options, without what CMake learnt about their compiler. Paths that the build writes
// to lead into the shadow tree; those of dependencies still lead to what the user already has.
CMakeCache ShadowCache(const Project& project);

}  // namespace sensorium::driver
