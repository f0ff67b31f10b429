#include "llvm-pass/InitialiserProbes.h"

#include "llvm-pass/Runtime.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace sensorium {
namespace {

constexpr StringRef ThreadGuard = "__tls_guard";

bool isGuard(const GlobalVariable &Variable) {
  return Variable.getName().starts_with("_ZGV") || Variable.getName() == ThreadGuard;
}

// pthread_once, C11's, and what libc++ and Abseil use in their place.
bool runsOnce(const Function &F) {
  const StringRef Name = F.getName();
  return Name == "pthread_once" || Name == "call_once" || Name.contains("11__call_onceERV") ||
         Name.contains("12CallOnceImpl");
}

SmallVector<Instruction *> accessesOf(GlobalVariable &Guard) {
  SmallVector<Instruction *> Accesses;
  for (SmallVector<User *> Pending(Guard.users()); !Pending.empty();) {
    auto *Access = dyn_cast<Instruction>(Pending.pop_back_val());
    if (isa_and_nonnull<IntrinsicInst>(Access)) // The address of a thread's own copy.
      append_range(Pending, Access->users());
    else if (Access)
      Accesses.push_back(Access);
  }
  return Accesses;
}

// Clang compares the guard with 0, and initialises on the first edge.
BasicBlock *firstTimeBlock(const LoadInst &Check) {
  const auto *Branch = dyn_cast<BranchInst>(Check.getParent()->getTerminator());
  return Branch && Branch->isConditional() ? Branch->getSuccessor(0) : nullptr;
}

void probeBefore(Instruction *Place, RuntimeSymbol<void(const char *)> Probe, Value *Site) {
  IRBuilder<> Builder(Place);
  callProbe(Builder, Probe, Site);
}

void bracketGuard(GlobalVariable &Guard) {
  Value *Site = nullptr;
  for (Instruction *Access : accessesOf(Guard)) {
    Function &F = *Access->getFunction();
    // Outside a function the guard is set first, and the initialiser is all the rest.
    const bool IsLocal = Guard.getName().starts_with("_ZGVZ");
    if (!IsLocal && !Guard.isThreadLocal())
      return; // It runs before main.
    if (!Site) {
      const std::string Name = demangle(Guard.getName());
      Site = IRBuilder<>(Access).CreateGlobalString(
          Guard.getName() == ThreadGuard ? "thread_local"
                                         : StringRef(Name).split("guard variable for ").second);
    }
    if (const auto *Check = dyn_cast<LoadInst>(Access)) {
      if (BasicBlock *First = firstTimeBlock(*Check))
        probeBefore(&*First->getFirstInsertionPt(), SENSORIUM_SYMBOL(initialising), Site);
      for (BasicBlock &Block : F)
        if (!IsLocal && isa<ReturnInst>(Block.getTerminator()))
          probeBefore(Block.getTerminator(), SENSORIUM_SYMBOL(initialised), Site);
      continue;
    }
    const auto *Call = dyn_cast<CallInst>(Access);
    if (Call && Call->getCalledOperand()->getName() == "__cxa_guard_acquire") {
      // Another thread got there first.
      const auto *Branch = dyn_cast<BranchInst>(Call->getParent()->getTerminator());
      if (Branch && Branch->isConditional())
        probeBefore(SplitEdge(Access->getParent(), Branch->getSuccessor(1))->getTerminator(),
                    SENSORIUM_SYMBOL(initialised), Site);
    } else if (IsLocal) {
      probeBefore(Access, SENSORIUM_SYMBOL(initialised), Site);
    }
  }
}

void bracketCallsOf(Function &Once) {
  Value *Site = nullptr;
  for (User *U : Once.users()) {
    auto *Call = dyn_cast<CallBase>(U);
    if (!Call || Call->getCalledOperand() != &Once || Call->isMustTailCall())
      continue;
    if (!Site)
      Site = IRBuilder<>(Call).CreateGlobalString("call_once");
    probeBefore(Call, SENSORIUM_SYMBOL(initialising), Site);
    auto *Invoke = dyn_cast<InvokeInst>(Call);
    probeBefore(Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt() : Call->getNextNode(),
                SENSORIUM_SYMBOL(initialised), Site);
  }
}

} // namespace

void addInitialiserProbes(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (isGuard(Variable))
      bracketGuard(Variable);
  for (Function &F : M)
    if (runsOnce(F))
      bracketCallsOf(F);
}

} // namespace sensorium
