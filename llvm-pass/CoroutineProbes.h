// Adds a coroutine's probes before it is split: at each suspension, resumption and destruction, and
// at the end of its body, which its `ret` does not mark.
#pragma once

#include "llvm/IR/Function.h"

namespace sensorium {

void addCoroutineProbes(llvm::Function &F, llvm::GlobalVariable *Site,
                        llvm::Instruction *BodyStart);

} // namespace sensorium
