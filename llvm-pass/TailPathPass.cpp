#include "llvm-pass/TailPathPass.h"

#include "llvm-pass/Runtime.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace sensorium {
namespace {

bool calls(const Instruction &I, StringRef Prefix) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getCalledOperand()->getName().starts_with(Prefix);
}

// The calls that follow a closed frame.
SmallVector<CallInst *> callsOnTailPaths(Function &F) {
  SmallVector<CallInst *> Found;
  for (Instruction &Probe : instructions(F)) {
    if (!calls(Probe, SENSORIUM_SYMBOL(tail_call).Name))
      continue;
    for (Instruction *I = Probe.getNextNode(); I; I = I->getNextNode()) {
      auto *Call = dyn_cast<CallInst>(I);
      if (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm())
        continue;
      if (!Call->isMustTailCall() && !Call->isNoTailCall() && !calls(*Call, "__sensorium_"))
        Found.push_back(Call);
      break;
    }
  }
  return Found;
}

struct LocalAddressUses {
  SmallPtrSet<const Instruction *, 8> Passed; // To a call that does not keep it.
  SmallPtrSet<const Instruction *, 8> Escapes;
};

LocalAddressUses findLocalAddressUses(Function &F) {
  SmallSetVector<const Value *, 16> Addresses;
  for (const Argument &A : F.args())
    if (A.hasByValAttr())
      Addresses.insert(&A);
  for (const Instruction &I : instructions(F))
    if (isa<AllocaInst>(I))
      Addresses.insert(&I);
  LocalAddressUses Found;
  for (size_t Next = 0; Next < Addresses.size(); ++Next) {
    for (const Use &U : Addresses[Next]->uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      const auto *Call = dyn_cast<CallBase>(I);
      const bool IsOurs = calls(*I, "__sensorium_") || I->hasMetadata(LLVMContext::MD_nosanitize);
      const bool IsStoredTo =
          isa<StoreInst>(I) && U.getOperandNo() == StoreInst::getPointerOperandIndex();
      if (isa<CastInst, GetElementPtrInst, PHINode, SelectInst, BinaryOperator>(I))
        Addresses.insert(I);
      else if (Call && Call->isArgOperand(&U) && Call->doesNotCapture(U.getOperandNo()))
        Found.Passed.insert(I);
      else if (!IsOurs && !IsStoredTo && !isa<LoadInst, ICmpInst>(I))
        Found.Escapes.insert(I);
    }
  }
  return Found;
}

// Whether nothing but the return of its result follows the call.
bool isReturnedAtOnce(const CallInst &Call) {
  const Value *Result = &Call;
  const Instruction *Next = Call.getNextNode();
  if (const auto *Jump = dyn_cast<BranchInst>(Next); Jump && Jump->isUnconditional())
    Next = &Jump->getSuccessor(0)->front();
  for (; isa<PHINode>(Next) || Next->isLifetimeStartOrEnd(); Next = Next->getNextNode())
    if (const auto *Phi = dyn_cast<PHINode>(Next);
        Phi && Phi->getIncomingValueForBlock(Call.getParent()) == &Call)
      Result = Phi;
  const auto *Return = dyn_cast<ReturnInst>(Next);
  return Return && (!Return->getReturnValue() || Return->getReturnValue() == Result);
}

// Without probes, inlining turns functions that call each other into a loop. A jump does the same,
// but one with arguments on the stack has to be insisted on, and needs equal signatures.
bool insistOnJump(CallInst &Call) {
  constexpr unsigned RegisterArguments = 6;
  Function &F = *Call.getFunction();
  const Function *Callee = Call.getCalledFunction();
  const auto isInMemory = [](const Argument &A) { return A.hasPointeeInMemoryValueAttr(); };
  if (!Callee || Callee == &F || Callee->isDeclaration() || F.isVarArg() ||
      F.arg_size() <= RegisterArguments || Call.getFunctionType() != F.getFunctionType() ||
      Call.getCallingConv() != F.getCallingConv() || any_of(F.args(), isInMemory) ||
      any_of(Callee->args(), isInMemory) || !isReturnedAtOnce(Call))
    return false;
  BasicBlock *Block = Call.getParent();
  changeToUnreachable(Call.getNextNode());
  Block->getTerminator()->eraseFromParent();
  ReturnInst::Create(F.getContext(), Call.getType()->isVoidTy() ? nullptr : &Call, Block);
  Call.setTailCallKind(CallInst::TCK_MustTail);
  return true;
}

} // namespace

PreservedAnalyses TailPathPass::run(Function &F, FunctionAnalysisManager &Analyses) {
  const SmallVector<CallInst *> Calls = callsOnTailPaths(F);
  if (Calls.empty())
    return PreservedAnalyses::all();
  const LocalAddressUses Uses = findLocalAddressUses(F);
  for (CallInst *Call : Calls) {
    if (!Uses.Passed.contains(Call) && none_of(Uses.Escapes, [&](const Instruction *Escape) {
          return isPotentiallyReachable(Escape, Call);
        }))
      Call->setTailCall();
  }
  for (CallInst *Call : Calls)
    if (Call->isTailCall() && insistOnJump(*Call))
      Analyses.invalidate(F, PreservedAnalyses::none());
  TailCallElimPass().run(F, Analyses);
  return PreservedAnalyses::none();
}

} // namespace sensorium
