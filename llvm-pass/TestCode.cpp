// In a file with `test` in its path, every function is test code. Any other file must show that it
// holds tests, since a program that is no test also prints errors and leaves: it has a macro or a
// helper that counts failed checks, or several functions that are named as tests and make checks.
// Test code there is those functions and whatever leads to them, and the rest is under test.
#include "llvm-pass/TestCode.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace sensorium {
namespace {

SmallVector<CallBase *> callsIn(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !Call->isInlineAsm())
      Calls.push_back(Call);
  return Calls;
}

// The functions that call this one, or take its address.
SmallVector<Function *> functionsThatUse(Function &F) {
  SmallVector<Function *> Users;
  SmallVector<User *> Pending(F.users());
  for (SmallPtrSet<const User *, 8> Seen; !Pending.empty();) {
    User *Next = Pending.pop_back_val();
    if (auto *I = dyn_cast<Instruction>(Next))
      Users.push_back(I->getFunction());
    else if (!isa<Function>(Next) && Seen.insert(Next).second)
      append_range(Pending, Next->users());
  }
  return Users;
}

class TestCodeSearch {
public:
  TestCodeSearch(Module &M, const TaggedModule &Tags, FailureBranchFinder &Finder)
      : M(M), Tags(Tags), Finder(Finder) {
    for (const TaggedFunction &Tagged : Tags.Functions)
      Plans[Tagged.Definition] = Tagged.Plan;
  }

  TestCode run() && {
    for (const auto &[F, Plan] : Plans)
      if (Plan->is_in_test_file)
        add(*F);
    addFromOtherFiles();
    for (auto &[F, Test] : Found)
      Test.Role.is_check_helper = isCheckHelper(*F);
    countChecks();
    return std::move(Found);
  }

private:
  bool add(Function &F) {
    const bool IsNew = Found.insert({&F, {Plans.lookup(&F)}}).second;
    Found[&F].Role.is_test_code = true;
    return IsNew;
  }

  // It judges what it is given, and not what the code under test returns.
  bool isCheckHelper(Function &F) {
    const auto isOfTestCode = [&](const CallBase *Call) { return Found.contains(calleeOf(*Call)); };
    const std::vector<FailureBranch> &Branches = Finder.in(F).Branches;
    return F.getName() != "main" && !callsThroughPointer(F) &&
           any_of(Branches,
                  [](const auto &Branch) {
                    return isCheck(Branch) && Branch.Inputs.judgesArguments();
                  }) &&
           all_of(Branches,
                  [&](const auto &Branch) { return all_of(Branch.Inputs.Calls, isOfTestCode); });
  }

  static bool isCheck(const FailureBranch &Branch) {
    return Branch.Rank > abi::SignRank::kPossible || Branch.Does.Prints || Branch.Does.Leaves ||
           Branch.IsInMacro ||
           (Branch.Does.Counts && Branch.Start->getFunction()->getReturnType()->isVoidTy());
  }

  // Only a function that prints is searched, which spares nearly all code that is no test.
  bool countsFailedChecks(Function &F) {
    const auto prints = [](const CallBase *Call) {
      return calleeOf(*Call) && isPrinter(*calleeOf(*Call));
    };
    if (isStandard(F, Finder.Library) || none_of(callsIn(F), prints))
      return false;
    return any_of(Finder.in(F).Branches, [&](const FailureBranch &Branch) {
      const Effects &Does = Branch.Does;
      const bool QuotesCheck = Branch.IsInMacro && Does.NamesPlace && Does.Says != Plainness::Not;
      return Branch.Rank == abi::SignRank::kSure && Branch.isReused() && Does.Counts &&
             Does.Prints &&
             (Does.Names == Plainness::Plain || QuotesCheck ||
              (Does.Says == Plainness::Plain && !Does.Leaves));
    });
  }

  void addFromOtherFiles() {
    SmallVector<Function *> Pending;
    SmallVector<Function *> NamedAsTests;
    for (Function &F : M) {
      if (F.isDeclaration() || Found.contains(&F))
        continue;
      if (countsFailedChecks(F))
        Pending.push_back(&F);
      else if (Plans.contains(&F) && F.arg_empty() && Words(baseNameOf(F)).saysTest())
        NamedAsTests.push_back(&F);
    }
    const auto checks = [&](Function *F) { return ownChecksOf(*F) > 0 || !helpersOf(*F).empty(); };
    if (!Pending.empty() || count_if(NamedAsTests, checks) > 1) {
      for (Function *Test : NamedAsTests) {
        Pending.push_back(Test);
        append_range(Pending, helpersOf(*Test));
      }
    }
    while (!Pending.empty()) {
      Function &F = *Pending.pop_back_val();
      if (!add(F))
        continue;
      for (Function *User : functionsThatUse(F))
        if (Plans.contains(User))
          Pending.push_back(User);
      append_range(Pending, runnersCalledBy(F));
    }
  }

  // In a file that also holds the code under test, only a name tells a helper from that.
  SmallVector<Function *> helpersOf(Function &F) {
    SmallVector<Function *> Helpers;
    for (const CallBase *Call : callsIn(F))
      if (Function *Callee = calleeOf(*Call); Plans.contains(Callee) && isNamedAsCheck(*Callee))
        Helpers.push_back(Callee);
    return Helpers;
  }

  // As `run` in `run(first_case)`.
  SmallVector<Function *> runnersCalledBy(Function &F) {
    SmallVector<Function *> Runners;
    for (const CallBase *Call : callsIn(F)) {
      Function *Callee = calleeOf(*Call);
      if (!Plans.contains(Callee))
        continue;
      const Words Name(baseNameOf(*Callee));
      if ((Name.saysTest() || Name.has({"run"})) && callsThroughPointer(*Callee))
        Runners.push_back(Callee);
    }
    return Runners;
  }

  static bool callsThroughPointer(Function &F) {
    return any_of(callsIn(F), [](const CallBase *Call) { return !calleeOf(*Call); });
  }

  static bool isNamedAsCheck(const Function &F) {
    return !F.arg_empty() &&
           Words(baseNameOf(F))
               .has({"assert", "check", "expect", "require", "verify", "ensure", "ok", "fail"});
  }

  // As in `INT_EQ(got, 3);`. A comparison that is under test has its result used.
  static bool isNamedAsComparison(const CallBase &Call) {
    return Call.use_empty() && Call.arg_size() > 1 &&
           Words(baseNameOf(*calleeOf(Call))).has({"eq", "ne", "neq", "equal", "equals", "same"});
  }

  // As in `ints(runner, got, 3);`, in a function that takes only such a runner.
  bool isGivenHarness(const CallBase &Call) const {
    const Function &Caller = *Call.getFunction();
    const abi::Function *Plan = Plans.lookup(const_cast<Function *>(&Caller));
    if (!Plan || Plan->parameter_count != 1 || Caller.arg_size() != 1 || !Call.use_empty() ||
        Call.arg_size() < 3)
      return false;
    const abi::Type &State = Tags.type(Plan->parameters()->type);
    const auto *Given = dyn_cast<LoadInst>(Call.getArgOperand(0));
    if (State.kind != abi::TypeKind::kPointer || !Given)
      return false;
    const Words Name(Tags.typeTable().data() + Tags.type(State.element).name);
    return Name.has({"runner", "harness", "tester", "suite"}) &&
           any_of(Caller.getArg(0)->users(), [&](const User *U) {
             const auto *Spill = dyn_cast<StoreInst>(U);
             return Spill && Spill->getPointerOperand() == Given->getPointerOperand();
           });
  }

  // The helpers of another module are known only by their names, by being given the harness's
  // state, or by being told a place.
  bool isForeignCheck(const CallBase &Call) const {
    const Function *Callee = calleeOf(Call);
    if (!Callee || isStandard(*Callee, Finder.Library) || Callee->getName().starts_with("__assert"))
      return false;
    return (Callee->isDeclaration() &&
            (isNamedAsCheck(*Callee) || isNamedAsComparison(Call) || isGivenHarness(Call))) ||
           any_of(Call.args(), [&](const Value *Argument) {
             return namesOwnFile(literalIn(Argument).value_or(""), Call);
           });
  }

  unsigned ownChecksOf(Function &F) {
    const FunctionBranches &Inside = Finder.in(F);
    return count_if(Inside.Branches, isCheck) + Inside.Asserts +
           count_if(callsIn(F), [&](const CallBase *Call) { return isForeignCheck(*Call); });
  }

  // A runner's checks are verdicts, which do not make a test of its caller.
  void countChecks() {
    SmallVector<Function *> Pending;
    for (auto &[F, Test] : Found) {
      Test.OwnChecks = ownChecksOf(*F);
      for (const CallBase *Call : callsIn(*F))
        if (Found.lookup(calleeOf(*Call)).Role.is_check_helper && !isForeignCheck(*Call))
          ++Test.OwnChecks;
      if (Test.OwnChecks > 0)
        Pending.push_back(F);
    }
    while (!Pending.empty()) {
      Function *F = Pending.pop_back_val();
      if (!Found.contains(F) || Found[F].Role.makes_checks)
        continue;
      Found[F].Role.makes_checks = true;
      const bool IsRunner = any_of(Finder.in(*F).Branches, [](const FailureBranch &Branch) {
        return any_of(Branch.Inputs.Calls, [](const CallBase *Call) { return !calleeOf(*Call); });
      });
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U); Call && calleeOf(*Call) == F && !IsRunner)
          Pending.push_back(Call->getFunction());
    }
  }

  Module &M;
  const TaggedModule &Tags;
  FailureBranchFinder &Finder;
  MapVector<Function *, const abi::Function *> Plans;
  TestCode Found;
};

} // namespace

TestCode findTestCode(Module &M, const TaggedModule &Tags, FailureBranchFinder &Finder) {
  return TestCodeSearch(M, Tags, Finder).run();
}

} // namespace sensorium
