// Which functions of a module are test code, and which of those would be cases.
#pragma once

#include "llvm-pass/FailureBranches.h"
#include "llvm-pass/TaggedModule.h"

#include "llvm/ADT/MapVector.h"

namespace sensorium {

struct TestFunction {
  const abi::Function *Plan = nullptr; // Null for a check helper that is not traced.
  abi::TestRole Role{};
  unsigned OwnChecks = 0;
};

using TestCode = llvm::MapVector<llvm::Function *, TestFunction>;

// Fills in all but what makes a case.
TestCode findTestCode(llvm::Module &M, const TaggedModule &Tags, FailureBranchFinder &Finder);

} // namespace sensorium
