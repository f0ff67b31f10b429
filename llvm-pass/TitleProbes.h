// Tells the runtime which titled block a function of test code is in.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

void addTitleProbes(llvm::Function &F, const TestCode &Code);

} // namespace sensorium
