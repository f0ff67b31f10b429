// Lets the optimiser make tail calls on the paths of TailCalls.h. It would not once a local's
// address has escaped, and probes are given such addresses. They keep none past their frame.
#pragma once

#include "llvm/IR/PassManager.h"

namespace sensorium {

struct TailPathPass : llvm::PassInfoMixin<TailPathPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sensorium
