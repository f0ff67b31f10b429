// Which functions of test code may run the cases of a table or a registry.
#pragma once

#include "llvm-pass/TestCode.h"

namespace sensorium {

llvm::SmallVector<llvm::Function *> findRunners(const TestCode &Code, FailureBranchFinder &Finder);

} // namespace sensorium
