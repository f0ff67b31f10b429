#include "llvm-pass/AccessProbes.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace sensorium {
namespace {

// Bounds what a focus adds to the time that a unit takes to compile. The nearest are copied first.
constexpr size_t MostCopiedInstructions = 150'000;

} // namespace

AccessProbes::AccessProbes(ArrayRef<TaggedFunction> Probed, const TailCallsByFunction &TailCalls)
    : TailCalls(TailCalls) {
  for (const TaggedFunction &Tagged : Probed)
    Copies[Tagged.Definition] = nullptr;
  for (const TaggedFunction &Tagged : Probed)
    if (Tagged.Plan->focus != 0)
      copyCalleesOf(*Tagged.Definition);
  for (size_t Index = 0; Index < Made.size(); ++Index)
    copyCalleesOf(*Made[Index]);
  for (Function *Copy : Made) {
    logLibraryFunction(*Copy, Copies);
    redirectCalls(*Copy);
  }
}

void AccessProbes::addTo(const TaggedModule &Tags, TaggedFunction &Tagged, bool IsTest) const {
  Tagged.BodyStart = logFocusedFunction(Tags, Tagged, IsTest, Copies);
}

void AccessProbes::redirectCalls(Function &Caller) const {
  for (Instruction &I : instructions(Caller))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && isLogged(*Call))
      if (Function *Copy = Copies.lookup(Call->getCalledFunction()))
        Call->setCalledFunction(Copy);
}

void AccessProbes::copyCalleesOf(Function &Caller) {
  for (Instruction &I : instructions(Caller)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call && isLogged(*Call) ? Call->getCalledFunction() : nullptr;
    if (Callee && !Copies.contains(Callee))
      Copies[Callee] = mayCopy(*Callee) ? copy(*Callee) : nullptr;
  }
}

bool AccessProbes::mayCopy(Function &F) const {
  const Module &M = *F.getParent();
  const auto LoopsByTailCall = [&](const TailCall &Tail) {
    return Tail.Call->getCalledFunction() == &F;
  };
  const auto IsUnique = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.getParent()->hasAddressTaken() ||
           (Call && (Call->isMustTailCall() || Call->cannotDuplicate() || Call->isInlineAsm()));
  };
  return CopiedInstructions < MostCopiedInstructions && !F.isDeclaration() && !F.isInterposable() &&
         !F.isPresplitCoroutine() && !F.hasFnAttribute(Attribute::Naked) &&
         !M.getFunction(("__sensorium_before_" + F.getName()).str()) &&
         !M.getFunction(("__sensorium_around_" + F.getName()).str()) &&
         none_of(TailCalls.lookup(&F), LoopsByTailCall) && none_of(instructions(F), IsUnique);
}

// Its variables go into registers, since no answer names them.
Function *AccessProbes::copy(Function &F) {
  ValueToValueMapTy Mapping;
  Function *Copy = CloneFunction(&F, Mapping);
  Copy->setName(F.getName() + CopySuffix);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : Copy->getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && isAllocaPromotable(Variable))
      Variables.push_back(Variable);
  if (!Copy->callsFunctionThatReturnsTwice()) {
    DominatorTree Dominators(*Copy);
    PromoteMemToReg(Variables, Dominators);
  }
  CopiedInstructions += Copy->getInstructionCount();
  return Made.emplace_back(Copy);
}

} // namespace sensorium
