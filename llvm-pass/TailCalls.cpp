#include "llvm-pass/TailCalls.h"

#include "llvm-pass/FocusProbes.h"
#include "rt/abi/journal.h"
#include "rt/abi/probes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace sensorium {
namespace {

constexpr unsigned MostSteps = 64;

bool isLocal(const Value *Address) { return isa<AllocaInst>(getUnderlyingObject(Address)); }

bool onlyMoves(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple() && isLocal(Load->getPointerOperand());
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() && isLocal(Store->getPointerOperand());
  if (const auto *Copy = dyn_cast<MemTransferInst>(&I))
    return isLocal(Copy->getDest()) && isLocal(Copy->getSource());
  return I.isLifetimeStartOrEnd() ||
         isa<CastInst, ICmpInst, GetElementPtrInst, ExtractValueInst, InsertValueInst>(I);
}

// Follows the one way on from a call.
class PathWalk {
public:
  explicit PathWalk(CallInst &Call)
      : Found{&Call, {}}, MayAccumulate(Call.getCalledFunction() == Call.getFunction()) {}

  std::optional<TailCall> toReturn() {
    Instruction *I = Found.Call->getNextNode();
    for (unsigned Steps = 0; I && Steps < MostSteps; ++Steps) {
      if (isa<ReturnInst>(I)) {
        Found.Rest.push_back({I, nullptr});
        return Found;
      }
      I = I->isTerminator() ? jump(*I) : take(*I) ? I->getNextNode() : nullptr;
    }
    return std::nullopt;
  }

private:
  bool take(Instruction &I) {
    // A statement that ends after its frame has no row.
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && (isMarker(*Call) || isa<DbgInfoIntrinsic>(I)))
      return true;
    auto *Phi = dyn_cast<PHINode>(&I);
    Found.Rest.push_back({&I, Phi ? Phi->getIncomingValueForBlock(Previous) : nullptr});
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      Stored[Store->getPointerOperand()] = dyn_cast<ConstantInt>(Store->getValueOperand());
    const bool Accumulates =
        isa<BinaryOperator>(I) && (I.isAssociative() || I.getOpcode() == Instruction::Sub);
    return Phi || onlyMoves(I) || (Accumulates && std::exchange(MayAccumulate, false));
  }

  // Clang leaves a scope by storing where to go next, and switching on that after its clean-ups.
  Instruction *jump(Instruction &I) {
    Previous = I.getParent();
    if (const auto *Branch = dyn_cast<BranchInst>(&I))
      return Branch->isUnconditional() ? &Branch->getSuccessor(0)->front() : nullptr;
    auto *Switch = dyn_cast<SwitchInst>(&I);
    const auto *Load = Switch ? dyn_cast<LoadInst>(Switch->getCondition()) : nullptr;
    const ConstantInt *Choice = Load ? Stored.lookup(Load->getPointerOperand()) : nullptr;
    return Choice ? &Switch->findCaseValue(Choice)->getCaseSuccessor()->front() : nullptr;
  }

  TailCall Found;
  bool MayAccumulate;
  BasicBlock *Previous = nullptr;
  DenseMap<const Value *, const ConstantInt *> Stored;
};

SmallVector<TailCall, 0> tailCallsIn(Function &F) {
  SmallVector<TailCall, 0> Found;
  if (F.isPresplitCoroutine() || F.hasOptNone() || F.callsFunctionThatReturnsTwice() ||
      F.getFnAttribute("disable-tail-calls").getValueAsBool())
    return Found;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm() || Call->isMustTailCall() ||
        Call->isNoTailCall() || isMarker(*Call) ||
        Call->getCalledOperand()->getName().starts_with("__cxa_"))
      continue;
    if (std::optional<TailCall> Tail = PathWalk(*Call).toReturn())
      Found.push_back(*std::move(Tail));
  }
  return Found;
}

} // namespace

TailCallsByFunction findTailCalls(Module &M) {
  TailCallsByFunction All;
  for (Function &F : M)
    if (!F.isDeclaration())
      All[&F] = tailCallsIn(F);
  // A chain ends in a function that is defined here and makes no tail call. Taking the calls of
  // those away leaves the chains that go round, or out of sight.
  for (bool HasChanged = true; HasChanged;) {
    HasChanged = false;
    for (auto &[Caller, Calls] : All) {
      const size_t Before = Calls.size();
      erase_if(Calls, [&](const TailCall &Tail) {
        const auto Callee = All.find(Tail.Call->getCalledFunction());
        return Callee != All.end() && Callee->second.empty();
      });
      HasChanged |= Before != 0 && Calls.empty();
    }
  }
  return All;
}

void addTailPath(const TailCall &Tail, Activation Entered) {
  IRBuilder<> Builder(Tail.Call);
  Value *Depth = Builder.CreateAnd(Entered.Token, abi::kDeepestToken);
  // A call that is not recorded has depth 0.
  Value *GivesWay = Builder.CreateICmpUGE(Builder.CreateSub(Depth, Builder.getInt64(1)),
                                          Builder.getInt64(abi::kTailCallDepth - 1));
  Instruction *End =
      SplitBlockAndInsertIfThen(GivesWay, Tail.Call, /*Unreachable=*/true,
                                MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
  Builder.SetInsertPoint(End);
  Builder.SetCurrentDebugLocation(Tail.Call->getDebugLoc());
  callProbeIn(Builder, Entered, SENSORIUM_SYMBOL(tail_call));

  ValueToValueMapTy Copies;
  const auto copy = [&](Instruction *Original) {
    Instruction *Copy = Builder.Insert(Original->clone());
    RemapInstruction(Copy, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    Copies[Original] = Copy;
    return Copy;
  };
  // Inlining on both paths would double the code at each level.
  if (auto *Call = cast<CallInst>(copy(Tail.Call)); !Call->hasFnAttr(Attribute::AlwaysInline))
    Call->setIsNoInline();
  for (const auto &[Original, Incoming] : Tail.Rest) {
    if (!Incoming)
      copy(Original);
    else if (Value *Copied = Copies.lookup(Incoming))
      Copies[Original] = Copied;
    else
      Copies[Original] = Incoming;
  }
  End->eraseFromParent();
}

} // namespace sensorium
