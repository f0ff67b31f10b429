// A runner looks like a case: it takes nothing, and complains when a test has failed. But it has a
// loop that calls through a pointer, passing no more than a case takes, and it judges nothing that
// the code under test returns. Whether the pointers lead to cases shows only when it runs
// (rt/inferred_cases.cc), so a test that walks a table of the library's functions stays a case.
#include "llvm-pass/Runners.h"

#include "llvm-pass/CaseFunctions.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace sensorium {
namespace {

bool mayCallStoredCase(const CallBase &Call) {
  if (const Function *Callee = calleeOf(Call)) {
    const StringRef Name = Callee->getName();
    return Name.starts_with("_ZNKSt8functionI") && Name.contains("EclE"); // Its `operator()`.
  }
  return !Call.isInlineAsm() &&
         (Call.arg_empty() ||
          (Call.arg_size() <= 3 && Call.getArgOperand(0)->getType()->isPointerTy()));
}

class RunnerSearch {
public:
  RunnerSearch(const TestCode &Code, FailureBranchFinder &Finder) : Code(Code), Finder(Finder) {}

  SmallVector<Function *> run() && {
    for (const auto &[F, Test] : Code)
      if (any_of(instructions(*F), [&](const Instruction &I) { return leadsToStoredCase(I); }))
        Dispatchers.insert(F);
    for (size_t Next = 0; Next < Dispatchers.size(); ++Next)
      for (Function *Caller : callersOf(*Dispatchers[Next]))
        Dispatchers.insert(Caller);

    SetVector<Function *> Runners;
    for (Function *F : Dispatchers)
      if (mayBeRunner(*F) && dispatchesInLoop(*F))
        Runners.insert(F);
    for (size_t Next = 0; Next < Runners.size(); ++Next)
      for (Function *Caller : callersOf(*Runners[Next]))
        if (mayBeRunner(*Caller))
          Runners.insert(Caller);
    return {Runners.begin(), Runners.end()};
  }

private:
  SmallVector<Function *> callersOf(Function &F) const {
    SmallVector<Function *> Callers;
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && calleeOf(*Call) == &F && Code.contains(Call->getFunction()))
        Callers.push_back(Call->getFunction());
    return Callers;
  }

  bool leadsToStoredCase(const Instruction &I) const {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && (mayCallStoredCase(*Call) || Dispatchers.contains(calleeOf(*Call)));
  }

  bool dispatchesInLoop(Function &F) const {
    const auto dispatches = [&](const BasicBlock *Block) {
      return any_of(*Block, [&](const Instruction &I) { return leadsToStoredCase(I); });
    };
    for (auto Blocks = scc_begin(&F); !Blocks.isAtEnd(); ++Blocks)
      if (Blocks.hasCycle() && any_of(*Blocks, dispatches))
        return true;
    return false;
  }

  bool mayBeRunner(Function &F) const {
    const Words Name(baseNameOf(F));
    const bool IsNamedAsCase =
        Name.startsWith("test") && !Name.has({"run", "runner", "main", "all", "suite"});
    return !IsNamedAsCase && !handsOverCallback(F) && givesOnlyVerdicts(F);
  }

  // A test may pump a loop of events that calls what the test has subscribed.
  bool handsOverCallback(Function &F) const {
    return any_of(instructions(F), [&](Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return !registersCase(&I) && any_of(I.operands(), [&](const Use &Operand) {
        return !(Call && Call->isCallee(&Operand)) &&
               Code.lookup(dyn_cast<Function>(Operand.get())).Role.source ==
                   abi::CaseSource::kRegistration;
      });
    });
  }

  // No `assert`, no check by a helper or a macro, and no branch on what the code under test
  // returns.
  bool givesOnlyVerdicts(Function &F) const {
    const FunctionBranches &Inside = Finder.in(F);
    const auto isOfHarness = [&](const CallBase *Call) {
      return !calleeOf(*Call) || Code.contains(calleeOf(*Call));
    };
    return Code.lookup(&F).OwnChecks <= Inside.Branches.size() &&
           all_of(Inside.Branches, [&](const FailureBranch &Branch) {
             return !Branch.IsInMacro && all_of(Branch.Inputs.Calls, isOfHarness);
           });
  }

  const TestCode &Code;
  FailureBranchFinder &Finder;
  SetVector<Function *> Dispatchers; // They call through a pointer, or call one that does.
};

} // namespace

SmallVector<Function *> findRunners(const TestCode &Code, FailureBranchFinder &Finder) {
  return RunnerSearch(Code, Finder).run();
}

} // namespace sensorium
