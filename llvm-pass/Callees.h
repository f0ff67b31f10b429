// What can be told of a function from its symbol, and of a constant from its bytes.
#pragma once

#include "llvm-pass/Words.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstrTypes.h"

#include <optional>

namespace sensorium {

// Null for a call through a pointer. Unlike getCalledFunction, it allows for K&R declarations.
llvm::Function *calleeOf(const llvm::CallBase &Call);

// Without its scope, its template arguments and its parameters. A constructor has its class's.
std::string baseNameOf(const llvm::Function &F);

// Of the C or C++ standard library, the compiler or the recording.
bool isStandard(const llvm::Function &F, const llvm::TargetLibraryInfo &Library);

// It prints text, or formats text that is to be printed.
bool isPrinter(const llvm::Function &F);

std::optional<llvm::StringRef> literalIn(const llvm::Value *V);

// Whether the text starts as __FILE__ would at this instruction.
bool namesOwnFile(llvm::StringRef Text, const llvm::Instruction &I);

} // namespace sensorium
