// The code by which a function writes its call in the thread's journal (rt/abi/journal.h).
#pragma once

#include "llvm-pass/Runtime.h"

namespace sensorium {

// The token is 0 if the journal did not take the call.
Activation journalEntry(llvm::IRBuilder<> &Builder, llvm::GlobalVariable *Site,
                        llvm::ArrayRef<llvm::Value *> Words);
// Returns whether the journal did not take the return.
llvm::Value *journalReturn(llvm::IRBuilder<> &Builder, Activation Entered, llvm::Value *Result);

} // namespace sensorium
