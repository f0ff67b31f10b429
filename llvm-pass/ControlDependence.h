// Which branches decide whether a block runs.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace sensorium {

// One way out of a branch or a switch.
struct Guard {
  llvm::Instruction *Branch;
  unsigned Successor;
};

using Guards = llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<Guard, 2>>;

// Exceptions are left out, and so is a way that only throws or aborts: what follows a check does
// not depend on its having passed.
Guards findGuards(llvm::Function &F);

} // namespace sensorium
