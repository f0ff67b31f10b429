// Finds the steps of one function, and puts a probe at each.
#pragma once

#include "llvm-pass/TaggedModule.h"

#include "llvm/IR/InstrTypes.h"

namespace sensorium {

// Ends the name of a private copy of library code.
inline constexpr llvm::StringLiteral CopySuffix = ".logged";

// By their originals. Null for a function that is called as it is.
using LibraryCopies = llvm::DenseMap<const llvm::Function *, llvm::Function *>;

// False for an intrinsic, a probe, and a call that nothing may follow.
bool isLogged(const llvm::CallBase &Call);

// Returns its first probe.
llvm::Instruction *logFocusedFunction(const TaggedModule &Tags, const TaggedFunction &Tagged,
                                      bool IsTestCode, const LibraryCopies &Copies);
void logLibraryFunction(llvm::Function &F, const LibraryCopies &Copies);

} // namespace sensorium
