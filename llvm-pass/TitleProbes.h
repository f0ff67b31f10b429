// Tells the runtime which titled block a function of test code is in.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

void addTitleProbes(llvm::Function &F, const TestCode &Code);

// For a case whose name a macro made up, after it has its entry probe.
void addRegisteredTitle(llvm::Function &Case);

} // namespace sensorium
