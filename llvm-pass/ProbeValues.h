// The words that a function hands to its entry and exit probes. A scalar goes by value, so that the
// optimiser can still keep it in a register; anything else goes by address.
#pragma once

#include "llvm-pass/TaggedModule.h"

#include "llvm/IR/IRBuilder.h"

namespace sensorium {

llvm::Value *toWord(llvm::IRBuilder<> &Builder, llvm::Value *V);

// Always abi::kWords of them.
llvm::SmallVector<llvm::Value *> argumentWords(llvm::IRBuilder<> &Builder, const TaggedModule &Tags,
                                               const TaggedFunction &Tagged);
llvm::Value *resultWord(llvm::IRBuilder<> &Builder, const TaggedModule &Tags,
                        const TaggedFunction &Tagged, llvm::ReturnInst &Return);

} // namespace sensorium
