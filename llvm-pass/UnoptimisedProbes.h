// Does for the probes of an unoptimised function what the optimiser would have done.
#pragma once

#include "llvm/IR/Instructions.h"

namespace sensorium {

// Marks a block that is rarely run, or a PHI that joins a probe's two paths.
void markRare(llvm::BasicBlock &Block);
llvm::PHINode *markJoin(llvm::PHINode *Joined);

// Once the function has all its probes.
void tidyUnoptimisedProbes(llvm::Function &F);

} // namespace sensorium
