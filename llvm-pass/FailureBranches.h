// Finds the branches of a function that only a failed check would take.
#pragma once

#include "llvm-pass/Conditions.h"
#include "llvm-pass/Effects.h"

#include <map>
#include <vector>

namespace sensorium {

struct FailureBranch {
  llvm::Instruction *Start = nullptr; // The first that has an effect.
  // Where there is no jump, as in `failures += a != b`: it is taken if this is, or is not, zero.
  llvm::Value *Selector = nullptr;
  bool IsTakenIfZero = false;
  llvm::SmallVector<llvm::Instruction *, 1> Ends; // The jumps out of it.
  abi::SignRank Rank = abi::SignRank::kNone;
  Effects Does;
  ConditionInputs Inputs;
  bool IsInMacro = false;

  bool isReused() const { return IsInMacro || Inputs.judgesArguments(); }
};

struct FunctionBranches {
  std::vector<FailureBranch> Branches;
  unsigned Asserts = 0; // The checks that need no probe.
  Effects Always;       // What it does before any call that is not such an effect.
};

class FailureBranchFinder {
public:
  explicit FailureBranchFinder(const llvm::TargetLibraryInfo &Library) : Library(Library) {}

  // Of a definition that has no probes yet.
  const FunctionBranches &in(llvm::Function &F);

  const llvm::TargetLibraryInfo &Library;

private:
  std::map<const llvm::Function *, FunctionBranches> Found;
  unsigned Depth = 0;
};

} // namespace sensorium
