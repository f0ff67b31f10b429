// The titled block of test code that a thread is in (llvm-pass/TitleProbes.cpp).
#pragma once

#include "rt/thread.h"

namespace sensorium::rt {

// Null if there is none.
const char* CurrentTitle(const Recorder& recorder);

}  // namespace sensorium::rt
