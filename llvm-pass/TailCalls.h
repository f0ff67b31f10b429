// Keeps the tail calls of optimised code, which a return probe after them would undo.
//
// A call is a tail call if only moves between locals lie between it and the return. For a call of
// the function itself one sum or product may too, since the optimiser makes a loop of that. Each
// gets a second path, taken when the frame is deep or is not recorded: the frame is closed, and
// copies of the call and the moves follow with no probe after them.
#pragma once

#include "llvm-pass/Runtime.h"

#include "llvm/IR/Instructions.h"

namespace sensorium {

struct TailCall {
  struct Step {
    llvm::Instruction *Original;
    llvm::Value *Incoming; // For a PHI, its value on this path.
  };

  llvm::CallInst *Call;
  llvm::SmallVector<Step> Rest; // It ends with the return.
};

using TailCallsByFunction = llvm::DenseMap<llvm::Function *, llvm::SmallVector<TailCall, 0>>;

// Before any probe is added. It leaves out the calls that start no endless chain of tail calls.
TailCallsByFunction findTailCalls(llvm::Module &M);

void addTailPath(const TailCall &Tail, Activation Entered);

} // namespace sensorium
