// Gathers one function's steps, gives registers to the values that pass between them, and writes
// the plan (rt/abi/accesses.h).
#pragma once

#include "llvm-pass/ControlDependence.h"
#include "rt/abi/accesses.h"

#include "llvm/IR/Constants.h"

#include <deque>

namespace sensorium {

struct PlannedStep {
  abi::AccessStep Layout{};
  llvm::Instruction *At = nullptr; // What it stands for. Later steps that use that read from it.
  llvm::Instruction *Before = nullptr; // Where its probe goes.
  llvm::Value *Address = nullptr;
  llvm::Value *Operand = nullptr; // The value that is loaded or stored, or the source of a copy.
  llvm::Value *Size = nullptr;    // Of a range.
  bool SetsRegister = false;
  llvm::SmallVector<std::pair<llvm::Value *, uint8_t>, 4> Inputs = {}; // With their roles.
};

class AccessPlanBuilder {
public:
  explicit AccessPlanBuilder(llvm::Function &F) : F(F), Guarded(findGuards(F)) {}

  PlannedStep &add(abi::AccessKind Kind, llvm::Instruction &At, llvm::Instruction *Before);
  // Makes the branches that decide whether `Block` runs inputs of the step.
  void addGuards(PlannedStep &Step, const llvm::BasicBlock *Block) const;

  // `Head` lacks the counts.
  llvm::GlobalVariable *write(abi::AccessPlan Head);
  static llvm::Constant *addressOf(llvm::GlobalVariable *Plan, const PlannedStep &Step);

  std::deque<PlannedStep> Steps;

private:
  llvm::Function &F;
  const Guards Guarded;
};

} // namespace sensorium
