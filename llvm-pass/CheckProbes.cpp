#include "llvm-pass/CheckProbes.h"

#include "llvm-pass/CaseFunctions.h"
#include "llvm-pass/Runners.h"
#include "llvm-pass/Runtime.h"
#include "llvm-pass/TitleProbes.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace sensorium {
namespace {

bool onlyReturns(const FailureBranch &Branch) {
  const Effects &Does = Branch.Does;
  return Branch.Rank != abi::SignRank::kSure && Does.ReturnsOddCode && !Does.Prints &&
         !Does.Counts && Does.Names == Plainness::Not && Does.Says == Plainness::Not;
}

// A macro may take a whole test as its argument, and all its checks then have the macro's place.
// Their own lines are the ones that they name.
void moveToNamedLine(IRBuilder<> &Builder, const FailureBranch &Branch,
                     ArrayRef<FailureBranch> OfFunction) {
  const DebugLoc Place = Branch.Start->getDebugLoc();
  const auto namesOtherLineHere = [&](const FailureBranch &Other) {
    const DebugLoc &Its = Other.Start->getDebugLoc();
    return Other.Does.NamedLine != 0 && Other.Does.NamedLine != Branch.Does.NamedLine && Its &&
           Its.getLine() == Place.getLine() && Its.getCol() == Place.getCol();
  };
  if (Place && Branch.Does.NamedLine != 0 && any_of(OfFunction, namesOtherLineHere))
    Builder.SetCurrentDebugLocation(
        DILocation::get(Builder.getContext(), Branch.Does.NamedLine, 0, Place.getScope()));
}

void addSignProbes(const FailureBranch &Branch, ArrayRef<FailureBranch> OfFunction,
                   const TestFunction &Test, const TestCode &Code) {
  Function &F = *Branch.Start->getFunction();
  IRBuilder<> Builder(Branch.Start);
  if (Branch.Selector) {
    Value *IsTaken = Branch.IsTakenIfZero ? Builder.CreateIsNull(Branch.Selector)
                                          : Builder.CreateIsNotNull(Branch.Selector);
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(IsTaken, Branch.Start, false));
  }
  const Effects &Does = Branch.Does;
  const bool IsInHelper = Test.Role.is_check_helper && Branch.Inputs.judgesArguments();
  const bool JudgesCall = any_of(Branch.Inputs.Calls, [&](const CallBase *Call) {
    return !calleeOf(*Call) || Code.lookup(calleeOf(*Call)).Role.makes_checks;
  });
  const auto Wording =
      static_cast<uint32_t>(xxh3_64bits(Does.Variable.empty() ? Does.Text : Does.Variable));
  const uint32_t Flags =
      (JudgesCall ? uint32_t{abi::kJudgesCall} : 0) |
      (IsInHelper && Test.Plan ? uint32_t{abi::kIsInHelper} : 0) |
      (onlyReturns(Branch) ? uint32_t{abi::kOnlyReturns} : 0) |
      (Does.Prints || Does.NamesPlace || Branch.IsInMacro ? 0 : uint32_t{abi::kIsSilent});
  moveToNamedLine(Builder, Branch, OfFunction);
  // A format without its arguments says nothing.
  const StringRef Text = Does.Prints && Does.Text.contains('%') ? "" : Does.Text;
  callProbe(Builder, SENSORIUM_SYMBOL(sign), static_cast<uint32_t>(Branch.Rank), Flags, Wording,
            Builder.CreateGlobalString(Text));
  // A helper may print the rest of its complaint on the way that all checks take.
  SmallVector<Instruction *> Ends;
  if (!IsInHelper)
    append_range(Ends, Branch.Ends);
  else if (!Test.Plan)
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator()) && !Block.getTerminatingMustTailCall())
        Ends.push_back(Block.getTerminator());
  for (Instruction *End : Ends) {
    Builder.SetInsertPoint(End);
    Builder.SetCurrentDebugLocation({});
    callProbe(Builder, SENSORIUM_SYMBOL(sign_end), Wording);
  }
}

} // namespace

bool hasListener(const Module &M) { return M.getFunction(SENSORIUM_SYMBOL(claim).Name); }

TestCode addCheckProbes(Module &M, const TaggedModule &Tags) {
  if (hasListener(M))
    return {};
  const TargetLibraryInfoImpl Target((Triple(M.getTargetTriple())));
  const TargetLibraryInfo Library(Target);
  FailureBranchFinder Finder(Library);
  TestCode Code = findTestCode(M, Tags, Finder);
  findCaseFunctions(Tags, Code);
  const SmallVector<Function *> Runners = findRunners(Code, Finder);
  for (const auto &[F, Test] : Code)
    for (const FailureBranch &Branch : Finder.in(*F).Branches)
      if (!onlyReturns(Branch) || Test.Role.source != abi::CaseSource::kFramework ||
          F->arg_empty() || F->getName() == "main")
        addSignProbes(Branch, Finder.in(*F).Branches, Test, Code);
  for (const auto &[F, Test] : Code)
    if (Test.Plan && Test.Role.makes_checks)
      addTitleProbes(*F, Code);
  // Their checks are verdicts. The runtime takes a function without checks for a suite once it
  // calls a case.
  for (Function *Runner : Runners)
    Code[Runner].Role.makes_checks = false;
  return Code;
}

void addUnsyncedStreamProbes(Module &M) {
  Function *Sync = M.getFunction("_ZNSt8ios_base15sync_with_stdioEb");
  if (!Sync)
    return;
  for (User *U : Sync->users()) {
    auto *Call = dyn_cast<CallBase>(U);
    const auto *IsSynced =
        Call && calleeOf(*Call) == Sync ? dyn_cast<ConstantInt>(Call->getArgOperand(0)) : nullptr;
    if (!IsSynced || !IsSynced->isZero())
      continue;
    const auto *Invoke = dyn_cast<InvokeInst>(Call);
    IRBuilder<> Builder(Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt()
                               : Call->getNextNode());
    callProbe(Builder, SENSORIUM_SYMBOL(unsynced),
              M.getOrInsertGlobal("_ZSt4cout", Builder.getInt8Ty()));
  }
}

} // namespace sensorium
