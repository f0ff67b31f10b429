#include "llvm-pass/CoroutineProbes.h"

#include "llvm-pass/Runtime.h"
#include "rt/abi/probes.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cstdlib>

using namespace llvm;

namespace sensorium {
namespace {

// The call that runs await_suspend: the first after llvm.coro.save that takes a wrapper for it.
CallBase *awaitSuspendAfter(Instruction *Save) {
  for (Instruction *I = Save; I; I = I->getNextNode())
    if (auto *Call = dyn_cast<CallBase>(I);
        Call && Call->getCalledFunction() &&
        Call->getCalledFunction()->getName().starts_with("llvm.coro.await.suspend"))
      return Call;
  return nullptr;
}

// The class whose await_suspend that wrapper calls.
std::string awaiterName(const CallBase *AwaitSuspend) {
  const auto *Wrapper = AwaitSuspend ? dyn_cast<Function>(AwaitSuspend->getArgOperand(2)) : nullptr;
  if (!Wrapper)
    return "";
  for (const Instruction &I : instructions(*Wrapper)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || !Callee->getName().contains("13await_suspend"))
      continue;
    const std::string Mangled = Callee->getName().str();
    ItaniumPartialDemangler Demangler;
    if (Demangler.partialDemangle(Mangled.c_str()))
      continue;
    const std::unique_ptr<char, decltype(&std::free)> Class(
        Demangler.getFunctionDeclContextName(nullptr, nullptr), std::free);
    return Class ? Class.get() : "";
  }
  return "";
}

class CoroutineInstrumenter {
public:
  CoroutineInstrumenter(Function &F, GlobalVariable *Site, Instruction *BodyStart)
      : Site(Site), Builder(BodyStart) {
    Type *Words = ArrayType::get(Builder.getInt64Ty(), sizeof(abi::Suspension) / sizeof(uint64_t));
    State = makeLocal(F, Words);
    unsanitized(Builder.CreateStore(Constant::getNullValue(Words), State));
  }

  // With a final suspend that never suspends, the block itself does not run.
  void addReturn(IntrinsicInst &Suspend) {
    BasicBlock *Block = cast<Instruction>(Suspend.getArgOperand(0))->getParent();
    Builder.SetInsertPoint(Block->getSinglePredecessor()
                               ? Block->getSinglePredecessor()->getTerminator()
                               : &*Block->getFirstInsertionPt());
    callProbeIn(Builder, callProbe(Builder, SENSORIUM_SYMBOL(running), Site),
                SENSORIUM_SYMBOL(return), WordValue{Builder.getInt64(0)});
  }

  void addSuspension(IntrinsicInst &Suspend) {
    // Not later: once await_suspend has run, another thread may finish and free the coroutine.
    auto *Save = cast<Instruction>(Suspend.getArgOperand(0));
    CallBase *AwaitSuspend = awaitSuspendAfter(Save);
    const unsigned Line = Suspend.getDebugLoc() ? Suspend.getDebugLoc().getLine() : 0;
    Builder.SetInsertPoint(Save);
    callProbe(Builder, SENSORIUM_SYMBOL(yield), Site, State,
              Builder.CreateGlobalString(awaiterName(AwaitSuspend)));

    // Case 0 is also reached when await_suspend declines, and the pad when it throws.
    auto *Outcome = cast<SwitchInst>(Suspend.user_back());
    addAtStart(Outcome->findCaseValue(Builder.getInt8(0))->getCaseSuccessor(),
               SENSORIUM_SYMBOL(resume), Line);
    addAtStart(SplitEdge(Outcome->getParent(),
                         Outcome->findCaseValue(Builder.getInt8(1))->getCaseSuccessor()),
               SENSORIUM_SYMBOL(abandon), Line);
    if (auto *Invoke = dyn_cast_or_null<InvokeInst>(AwaitSuspend);
        Invoke && Pads.insert(Invoke->getUnwindDest()).second)
      addAtStart(Invoke->getUnwindDest(), SENSORIUM_SYMBOL(resume), Line);
  }

private:
  void addAtStart(BasicBlock *Block, decltype(SENSORIUM_SYMBOL(resume)) Probe, unsigned Line) {
    Builder.SetInsertPoint(Block, Block->getFirstInsertionPt());
    callProbe(Builder, Probe, Site, State, Line);
  }

  GlobalVariable *Site;
  IRBuilder<> Builder;
  Value *State;
  SmallPtrSet<BasicBlock *, 4> Pads;
};

} // namespace

void addCoroutineProbes(Function &F, GlobalVariable *Site, Instruction *BodyStart) {
  SmallVector<IntrinsicInst *> Suspends;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::coro_suspend &&
        isa<Instruction>(Call->getArgOperand(0)) && Call->hasOneUse() &&
        isa<SwitchInst>(Call->user_back()))
      Suspends.push_back(Call);
  CoroutineInstrumenter Instrumenter(F, Site, BodyStart);
  for (IntrinsicInst *Suspend : Suspends) {
    const bool IsFinal = cast<Constant>(Suspend->getArgOperand(1))->isOneValue();
    IsFinal ? Instrumenter.addReturn(*Suspend) : Instrumenter.addSuspension(*Suspend);
  }
}

} // namespace sensorium
