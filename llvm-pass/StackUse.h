// Says whether a pointer into a function's part of the stack can be to one of its variables, which
// is how the converter tells a pointer into a finished frame from one into this frame.
#pragma once

#include "rt/abi/spool.h"

#include "llvm/IR/Function.h"

namespace sensorium {

// Comes before the function's probes, which take the addresses of its parameters.
abi::StackUse findStackUse(const llvm::Function &F);

} // namespace sensorium
