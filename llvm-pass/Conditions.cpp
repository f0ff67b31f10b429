#include "llvm-pass/Conditions.h"

#include "llvm-pass/Effects.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace sensorium {

void ConditionInputs::add(const Value &Condition, const TargetLibraryInfo &Library) {
  constexpr size_t MostValues = 64;
  SmallSetVector<const Value *, 16> Values;
  Values.insert(&Condition);
  for (size_t Next = 0; Next < std::min(Values.size(), MostValues); ++Next) {
    const Value *V = Values[Next];
    if (const auto *Call = dyn_cast<CallBase>(V)) {
      const Function *Callee = calleeOf(*Call);
      IsComparedWithZero = false;
      if (Callee &&
          (isStandard(*Callee, Library) || StringRef(baseNameOf(*Callee)).starts_with("operator")))
        Values.insert(Call->arg_begin(), Call->arg_end());
      else
        Calls.push_back(Call);
    } else if (isa<Argument>(V)) {
      HasArgument = true;
    } else if (isa<GlobalVariable, GEPOperator>(V)) {
      Variables.push_back(variableAt(V));
    } else if (isa<AllocaInst>(V)) {
      Variables.push_back(variableAt(V));
      for (const User *U : V->users()) {
        const auto *Store = dyn_cast<StoreInst>(U);
        if (Store && Store->getPointerOperand() == V && !updateIn(*Store))
          Values.insert(Store->getValueOperand());
      }
    } else if (const auto *I = dyn_cast<Instruction>(V)) {
      if (isa<CmpInst>(I)) {
        const auto *Other = dyn_cast<Constant>(I->getOperand(1));
        IsComparedWithZero &= Other && Other->isNullValue();
      }
      Values.insert(I->op_begin(), I->op_end());
    }
  }
}

} // namespace sensorium
