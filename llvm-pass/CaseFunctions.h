// Which functions of test code a runner would call as cases.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

// Sets each role's `source` and `may_be_callback`.
void findCaseFunctions(const TaggedModule &Tags, TestCode &Code);

} // namespace sensorium
