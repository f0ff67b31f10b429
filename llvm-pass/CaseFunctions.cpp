// A case takes nothing but its harness's state, makes checks, and is named once: in a table, in a
// registration, or in a row of calls like it. A helper fails one of those tests, and a suite is the
// function that has the row. What one module cannot show is left to the runtime, where only an
// outermost call is a case (rt/inferred_cases.cc).
#include "llvm-pass/CaseFunctions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using sensorium::abi::CaseSource;

namespace sensorium {
namespace {

// How a module refers to a function.
struct Mentions {
  SmallVector<const CallBase *, 1> Calls;
  SmallVector<const Instruction *, 1> Handovers; // These pass on or store its address.
  bool IsInTable = false;
  bool IsVirtual = false;
};

void addMentionsInData(const Constant &Holder, bool IsInArray, Mentions &Found) {
  if (const auto *Data = dyn_cast<GlobalValue>(&Holder)) {
    if (Data->getName().starts_with("_ZTV"))
      Found.IsVirtual = true;
    else if (!Data->getName().starts_with("llvm."))
      (IsInArray || !isa<GlobalVariable>(Data) ? Found.IsInTable : Found.IsVirtual) = true;
    return;
  }
  // A table that ends in zeroed entries is written as a struct of structs.
  const bool IsRow = isa<ConstantArray>(Holder) ||
                     (Holder.getNumOperands() > 1 && Holder.getOperand(0)->getType()->isStructTy());
  for (const User *Outer : Holder.users())
    if (const auto *Next = dyn_cast<Constant>(Outer))
      addMentionsInData(*Next, IsInArray || IsRow, Found);
}

Mentions mentionsOf(const Function &F) {
  Mentions Found;
  for (const Use &U : F.uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (Call && Call->isCallee(&U))
      Found.Calls.push_back(Call);
    else if (const auto *I = dyn_cast<Instruction>(U.getUser()))
      Found.Handovers.push_back(I);
    else if (const auto *Holder = dyn_cast<Constant>(U.getUser()))
      addMentionsInData(*Holder, false, Found);
  }
  return Found;
}

bool givesCallbackToLibc(const Instruction *Handover) {
  const auto *Call = dyn_cast<CallBase>(Handover);
  return Call && is_contained({"qsort", "qsort_r", "bsearch", "atexit", "signal", "pthread_create",
                               "pthread_once", "thrd_create"},
                              Call->getCalledOperand()->getName());
}

// As in `case WALL: return read_wall_clock(time);`, where it only does its caller's work.
bool isDelegatedTo(const CallBase &Call) {
  const auto *Store = Call.hasOneUse() ? dyn_cast<StoreInst>(Call.user_back()) : nullptr;
  return !Call.arg_empty() && Store && Store->getPointerOperand()->getName() == "retval";
}

class CaseSearch {
public:
  CaseSearch(const TaggedModule &Tags, TestCode &Code) : Tags(Tags), Code(Code) {}

  void run() {
    for (auto &[F, Test] : Code)
      if (Test.Plan && Test.Plan->role == abi::Role::kFunction && !Test.Plan->is_main)
        consider(*F, Test);
    for (const auto &[Runner, Row] : Rows) {
      const unsigned OwnChecks = Code.lookup(Runner).OwnChecks;
      const bool IsRow = Row.IsQuoted || Row.Called.size() > 1;
      for (Function *F : Row.Called)
        if (IsRow && !Suites.contains(F))
          Code[F].Role.source = CaseSource::kCallByName;
      // Each call of a case may have a check of its verdict.
      const size_t Cases = Row.Called.size() + Row.HandedOver;
      if (Code.contains(Runner) && (Row.IsQuoted || (Row.Registers && OwnChecks == 0) ||
                                    (Cases > 1 && OwnChecks <= Cases))) {
        Suites.insert(Runner);
        Code[Runner].Role.source = CaseSource::kFramework;
      }
    }
    for (auto &[F, Test] : Code)
      if (isRunInVariants(*F, Test))
        Test.Role.source = CaseSource::kCallByName;
  }

private:
  struct Row {
    SmallVector<Function *> Called;
    size_t HandedOver = 0;
    bool IsQuoted = false; // As by `RUN(f)`, which also makes a literal of the name.
    bool Registers = false;
  };

  // As in `test_wrap(NARROW); test_wrap(WIDE);` among a row of cases. One constant has no room for
  // both an input and what is expected of it, as a helper needs.
  bool isRunInVariants(const Function &F, const TestFunction &Test) const {
    if (!Test.Plan || Test.Plan->parameter_count != 1 || F.arg_size() != 1 || F.use_empty() ||
        !Test.Role.makes_checks || Test.Role.is_check_helper || Suites.contains(&F) ||
        !Words(baseNameOf(F)).startsWith("test") || !returnsOnlyVerdict(*Test.Plan))
      return false;
    return all_of(F.users(), [&](const User *U) {
      const auto *Call = dyn_cast<CallBase>(U);
      if (!Call || calleeOf(*Call) != &F || !isa<ConstantInt>(Call->getArgOperand(0)))
        return false;
      Function *Caller = callerOf(*Call);
      return Rows.lookup(Caller).Called.size() > 1 &&
             (Suites.contains(Caller) || Caller->getName() == "main");
    });
  }

  bool isLambda(const TestFunction &Test) const {
    return StringRef(Test.Plan->name()).ends_with(">") &&
           StringRef(Test.Plan->name()).rsplit("::").second.starts_with("<lambda");
  }

  // Nothing but pointers to its harness's state; one that is called through a pointer may have an
  // index as well.
  bool takesOnlyState(const abi::Function &Plan, bool IsCalledByName) const {
    const ArrayRef Parameters(Plan.parameters(), Plan.parameter_count);
    const auto isState = [&](const abi::Slot &Parameter) {
      const abi::TypeKind Kind = Tags.type(Parameter.type).kind;
      return Kind == abi::TypeKind::kPointer || Kind == abi::TypeKind::kAddress;
    };
    if (IsCalledByName)
      return Parameters.size() <= 2 && all_of(Parameters, isState);
    return Parameters.empty() || (Parameters.size() <= 3 && isState(Parameters.front()));
  }

  bool returnsOnlyVerdict(const abi::Function &Plan) const {
    using abi::TypeKind;
    return Plan.result.type == 0 ||
           is_contained({TypeKind::kSigned, TypeKind::kUnsigned, TypeKind::kBool, TypeKind::kEnum,
                         TypeKind::kCString, TypeKind::kRecord},
                        Tags.type(Plan.result.type).kind);
  }

  // As `test_print_summary(runner)`, which says FAIL for the sake of the cases before it. A test of
  // printing calls what it tests.
  bool isReport(const Function &F) const {
    if (!Words(baseNameOf(F))
             .has({"summary", "summarize", "summarise", "report", "results", "totals", "stats",
                   "finish", "done"}))
      return false;
    return all_of(instructions(F), [&](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? calleeOf(*Call) : nullptr;
      if (!Callee)
        return !Call;
      const StringRef Name = Callee->getName();
      return Callee->isIntrinsic() || isPrinter(*Callee) || Name.starts_with("__sensorium") ||
             is_contained({"exit", "fflush", "free"}, Name) ||
             (!F.arg_empty() && Code.contains(Callee) && Callee->arg_size() == F.arg_size());
    });
  }

  bool looksLikeCase(const Function &F, const TestFunction &Test, const Mentions &Named) const {
    const Words Name(baseNameOf(F));
    const bool IsSetUp = Name.endsWith({"setup", "teardown"}) ||
                         is_contained({"SetUp", "TearDown", "setUp", "tearDown"}, baseNameOf(F));
    const bool IsFixture =
        IsSetUp || (!Name.startsWith("test") &&
                    Name.has({"setup", "init", "cleanup", "reset", "usage", "help", "summary",
                              "report", "print", "begin", "end", "finish"}));
    if ((Test.Role.is_check_helper && F.arg_size() > 1) || isReport(F))
      return false;
    if (Test.Role.makes_checks)
      return !IsSetUp || (Named.Calls.size() == 1 && Name.saysTest());
    if (IsFixture || Named.IsVirtual || isLambda(Test))
      return false;
    // It may only crash, print what a script compares, or return its one comparison.
    const bool Calls = any_of(instructions(F), [](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return Call && calleeOf(*Call) && !calleeOf(*Call)->isIntrinsic() &&
             !isPrinter(*calleeOf(*Call)) && !calleeOf(*Call)->getName().starts_with("__sensorium");
    });
    const bool IsHandedOver = Named.IsInTable || !Named.Handovers.empty();
    if (Name.startsWith("test") && F.arg_empty())
      return true;
    return Calls && (F.arg_empty() ? F.getReturnType()->isVoidTy() || IsHandedOver ||
                                         F.getReturnType()->isIntegerTy(1) || Name.saysTest()
                                   : IsHandedOver && Name.startsWith("test"));
  }

  bool isQuotedIn(Function &Caller, StringRef Name) {
    const auto [Entry, IsNew] = Literals.try_emplace(&Caller);
    if (IsNew)
      for (const Instruction &I : instructions(Caller))
        for (const Value *Operand : I.operand_values())
          if (const std::optional<StringRef> Literal = literalIn(Operand))
            Entry->second.insert(*Literal);
    return Entry->second.contains(Name);
  }

  void consider(Function &F, TestFunction &Test) {
    const Mentions Named = mentionsOf(F);
    if (any_of(Named.Handovers, givesCallbackToLibc) || !returnsOnlyVerdict(*Test.Plan) ||
        !looksLikeCase(F, Test, Named))
      return;
    const std::string Name = baseNameOf(F);
    const bool IsInUnknownHands = Named.Calls.empty() && !F.hasLocalLinkage();
    // The library calls a lambda that is kept in a std::function, or converted to a pointer.
    const bool IsKeptLambda =
        isLambda(Test) && none_of(Named.Calls, [&](const CallBase *Call) {
          const TestFunction Caller = Code.lookup(callerOf(*Call));
          return Caller.Plan && StringRef(Test.Plan->name()).starts_with(Caller.Plan->name());
        });
    if (Named.IsInTable || Named.IsVirtual || !Named.Handovers.empty() || IsKeptLambda) {
      if (takesOnlyState(*Test.Plan, false))
        considerHandedOver(F, Test, Named);
    } else if (IsInUnknownHands) {
      if (takesOnlyState(*Test.Plan, true) && Test.Plan->parameter_count <= 1)
        Test.Role.source = CaseSource::kCallByName;
      Test.Role.may_be_callback =
          !Words(Name).saysTest() && !(F.arg_empty() && Test.Role.makes_checks);
    } else if (!isLambda(Test)) {
      considerCalledByName(F, Test, Named, Name);
    }
  }

  void considerHandedOver(Function &F, TestFunction &Test, const Mentions &Named) {
    Test.Role.source = Named.IsInTable ? CaseSource::kTable : CaseSource::kRegistration;
    const bool IsRegisteredAtStart = any_of(Named.Handovers, [](const Instruction *I) {
      return I->getFunction()->getSection() == ".text.startup";
    });
    Test.Role.may_be_callback =
        !Words(baseNameOf(F)).saysTest() && none_of(Named.Handovers, registersCase) &&
        !(Test.Role.makes_checks &&
          (Named.IsInTable || IsRegisteredAtStart || Test.Plan->parameter_count == 0));
    for (const Instruction *Handover : Named.Handovers) {
      const auto *Call = dyn_cast<CallBase>(Handover);
      if (!Call || !Test.Role.makes_checks || Test.Role.is_check_helper)
        continue;
      // A test hands its callbacks to several functions, and a suite its cases to one.
      Row &Of = Rows[callerOf(*Call)];
      auto &Calls = Receivers[{callerOf(*Call), Call->getCalledOperand()}];
      Calls.insert(Call);
      Of.Registers |= registersCase(Call);
      Of.HandedOver = std::max<size_t>(Of.HandedOver, Calls.size());
    }
  }

  void considerCalledByName(Function &F, const TestFunction &Test, const Mentions &Named,
                            StringRef Name) {
    for (const CallBase *Call : Named.Calls) {
      Function *Caller = callerOf(*Call);
      if (!Code.contains(Caller))
        continue;
      const bool IsQuoted = isQuotedIn(*Caller, Name);
      // An option may choose between running one test and all.
      const bool IsNamedOnce = Named.Calls.size() == 1 || (Words(Name).saysTest() && F.arg_empty());
      if (!IsQuoted && (!IsNamedOnce || !takesOnlyState(*Test.Plan, true) ||
                        (isDelegatedTo(*Call) && !Words(Name).saysTest())))
        continue;
      Row &Of = Rows[Caller];
      Of.IsQuoted |= IsQuoted;
      if (!is_contained(Of.Called, &F))
        Of.Called.push_back(&F);
    }
  }

  static Function *callerOf(const CallBase &Call) {
    return const_cast<Function *>(Call.getFunction());
  }

  const TaggedModule &Tags;
  TestCode &Code;
  MapVector<Function *, Row> Rows; // By runner.
  SmallPtrSet<const Function *, 8> Suites;
  DenseMap<std::pair<const Function *, const Value *>, SmallPtrSet<const CallBase *, 4>> Receivers;
  DenseMap<const Function *, DenseSet<StringRef>> Literals;
};

} // namespace

bool registersCase(const Instruction *Handover) {
  const auto *Call = dyn_cast<CallBase>(Handover);
  if (!Call || !calleeOf(*Call))
    return false;
  const Words Name(baseNameOf(*calleeOf(*Call)));
  return Name.has({"add", "register"}) && Name.endsWith({"test", "case", "testcase"});
}

void findCaseFunctions(const TaggedModule &Tags, TestCode &Code) { CaseSearch(Tags, Code).run(); }

} // namespace sensorium
