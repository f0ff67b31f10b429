// Probes that go into every function, traced or not.
#pragma once

#include "llvm/IR/Function.h"

namespace sensorium {

// longjmp skips exits, so wherever it may land, the frames above are closed. That is often in
// untraced code, such as a C test framework's runner.
void addLandingProbes(llvm::Function &F);

// If this is one of UndefinedBehaviorSanitizer's handlers, each call of it first names its check.
void addUndefinedBehaviourProbes(llvm::Function &Handler);

} // namespace sensorium
