// Whatever its harness, a check is a condition with one way that complains, counts or leaves. The
// IR is still as Clang wrote it, so the names of its blocks tell the arms of an `if` from the parts
// of a loop, and macros and templates need no care. Each arm is ranked by the effects on its own
// path: the blocks that always run once it is entered, stepping over what is nested in it. Of two
// arms of one condition, the lower is the way of a check that passes.
//
// Two kinds of arm have no braces: what follows `if (holds) return;`, and what follows a call that
// should have thrown. Most such code is just the rest of a test, so it must show more.
#include "llvm-pass/FailureBranches.h"
#include "rt/abi/spool.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using sensorium::abi::SignRank;

namespace sensorium {
namespace {

StringRef kindOf(const BasicBlock &Block) { return Block.getName().rtrim("0123456789"); }

bool isFailureLabel(const BasicBlock &Block) {
  return !kindOf(Block).contains('.') && plainnessOf(Words(kindOf(Block))) != Plainness::Not;
}

// All the code of a macro has the place of its name. Under `-g` its blocks are scopes of their own,
// so the locations themselves differ.
bool areOfOneMacro(const Instruction &First, const Instruction &Second) {
  const DebugLoc &One = First.getDebugLoc();
  const DebugLoc &Other = Second.getDebugLoc();
  if (!One || !Other)
    return false;
  return One == Other ||
         (One.getCol() != 0 && One.getCol() == Other.getCol() && One.getLine() == Other.getLine());
}

class BranchSearch {
public:
  BranchSearch(FailureBranchFinder &Finder, Function &F) : Finder(Finder), F(F), Dominators(F) {}

  FunctionBranches run() && {
    Result.Always = walk(F.getEntryBlock(), /*StopsAtOtherCalls=*/true).Does;
    for (BasicBlock &Block : F) {
      if (!Dominators.isReachableFromEntry(&Block))
        continue;
      considerArm(Block);
      for (Instruction &I : Block) {
        if (auto *Select = dyn_cast<SelectInst>(&I))
          considerChoiceOfWords(*Select);
        else if (auto *Store = dyn_cast<StoreInst>(&I))
          considerUpdate(*Store);
      }
    }
    for (auto &[Decider, Arm] : Arms)
      if (Arm.Rank >= BestOf[Decider] || (Arm.Rank == SignRank::kSure) || isSwitch(Decider))
        Result.Branches.push_back(std::move(Arm));
    dropReportsOfTallies();
    return std::move(Result);
  }

private:
  static bool isSwitch(const BasicBlock *Decider) {
    return isa<SwitchInst>(Decider->getTerminator());
  }

  // The arms of `if (a && b)` both have the block that tests `a`.
  BasicBlock *deciderOf(const BasicBlock &Head) const {
    BasicBlock *Decider = Dominators[&Head]->getIDom()->getBlock();
    while (is_contained({"land.lhs.true", "lor.lhs.false"}, kindOf(*Decider)))
      Decider = Dominators[Decider]->getIDom()->getBlock();
    return Decider;
  }

  // The end of an `if` whose own arm never gets there.
  static bool followsEarlyExit(const BasicBlock &Block) {
    return kindOf(Block) == "if.end" && all_of(predecessors(&Block), [](const BasicBlock *From) {
             const auto *Jump = dyn_cast<BranchInst>(From->getTerminator());
             return Jump && Jump->isConditional();
           });
  }

  static bool followsCallInTry(const BasicBlock &Block) {
    const BasicBlock *From = Block.getSinglePredecessor();
    const auto *Call = From ? dyn_cast<InvokeInst>(From->getTerminator()) : nullptr;
    const LandingPadInst *Pad = Call ? Call->getLandingPadInst() : nullptr;
    return Pad && Call->getNormalDest() == &Block && Pad->getNumClauses() > 0 &&
           kindOf(*Pad->getParent()) != "terminate.lpad";
  }

  void considerArm(BasicBlock &Head) {
    const bool IsRest = followsEarlyExit(Head);
    const bool IsInTry = followsCallInTry(Head) &&
                         isOtherCall(*cast<CallBase>(Head.getSinglePredecessor()->getTerminator()));
    if (!IsRest && !IsInTry &&
        !is_contained({"if.then", "if.else", "cond.true", "cond.false", "lor.rhs", "land.rhs",
                       "sw.bb", "sw.default", "catch"},
                      kindOf(Head)))
      return;
    FailureBranch Arm = walk(Head, IsInTry);
    Result.Asserts += Arm.Does.needsNoProbe() ? 1 : 0;
    if (!Arm.Start || Arm.Does.needsNoProbe() || Starts.contains(Arm.Start))
      return;
    for (const BasicBlock *From : predecessors(&Head)) {
      const Instruction *Jump = From->getTerminator();
      const auto *Branch = dyn_cast<BranchInst>(Jump);
      if (isa<SwitchInst>(Jump) || (Branch && Branch->isConditional()))
        Arm.Inputs.add(*Jump->getOperand(0), Finder.Library);
      Arm.IsInMacro |= areOfOneMacro(*Jump, *Arm.Start);
    }
    const Effects &Does = Arm.Does;
    if (kindOf(Head) == "if.then" && Does.Counts && Words(Does.Variable).saysSuccess() &&
        Does.Names == Plainness::Not) {
      considerMissedSuccess(Head, Arm);
    }
    const bool HasCondition = !IsInTry && kindOf(Head) != "catch";
    if (HasCondition && Arm.Inputs.isFlag() && !Does.Counts && !Does.Leaves &&
        Does.Names == Plainness::Not)
      return;
    Arm.Rank = Does.rank(HasCondition && Arm.isReused());
    BasicBlock *Decider = deciderOf(Head);
    if (IsInTry && (Arm.Rank < SignRank::kLikely || (!Does.Counts && !Does.Leaves) ||
                    (Does.Says == Plainness::Not && Does.Names == Plainness::Not && !Does.Leaves)))
      return;
    if (IsRest &&
        (Arm.Rank <= BestOf[Decider] ||
         (!Arm.isReused() && (Arm.Rank < SignRank::kSure || !(Does.Counts || Does.Leaves)))))
      return;
    if (Arm.Rank == SignRank::kNone)
      return;
    BestOf[Decider] = std::max(BestOf[Decider], Arm.Rank);
    if (Arm.Ends.empty())
      findEnds(Head, Arm);
    Starts.insert(Arm.Start);
    Arms.emplace_back(Decider, std::move(Arm));
  }

  // In `if (holds) ++passed;` the way of a failure has no code of its own.
  void considerMissedSuccess(BasicBlock &Head, const FailureBranch &Success) {
    BasicBlock *From = Head.getSinglePredecessor();
    auto *Jump = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (!Jump || Jump->isUnconditional() || Success.Inputs.isFlag())
      return;
    const bool IsOnTrue = Jump->getSuccessor(0) == &Head;
    if (kindOf(*Jump->getSuccessor(IsOnTrue ? 1 : 0)) != "if.end")
      return;
    FailureBranch Missed;
    Missed.Start = Jump;
    Missed.Selector = Jump->getCondition();
    Missed.IsTakenIfZero = IsOnTrue;
    Missed.Ends = {Jump};
    Missed.Rank = SignRank::kLikely;
    Missed.Does.Counts = true;
    Missed.Does.Variable = Success.Does.Variable;
    Missed.Inputs = Success.Inputs;
    Result.Branches.push_back(std::move(Missed));
  }

  void findEnds(BasicBlock &Head, FailureBranch &Arm) const {
    SmallVector<BasicBlock *> Blocks;
    Dominators.getDescendants(&Head, Blocks);
    for (BasicBlock *Block : Blocks) {
      const auto *Jump = dyn_cast<BranchInst>(Block->getTerminator());
      if (Jump && Jump->isUnconditional() && !Dominators.dominates(&Head, Jump->getSuccessor(0)) &&
          !isFailureLabel(*Jump->getSuccessor(0)))
        Arm.Ends.push_back(Block->getTerminator());
    }
  }

  // Where the other arm returns, all that follows the `if` can be reached only through this one.
  static bool leavesArm(const BasicBlock &Block) {
    const BasicBlock *Next = Block.getSingleSuccessor();
    return Next && is_contained({"if.end", "cond.end", "sw.epilog", "try.cont"}, kindOf(*Next));
  }

  // The next block that is sure to run, or null.
  BasicBlock *nextOnPath(BasicBlock &Block) const {
    if (const auto *Call = dyn_cast<InvokeInst>(Block.getTerminator()))
      return Call->getNormalDest();
    if (BasicBlock *Next = Block.getSingleSuccessor())
      return Next;
    for (const DomTreeNode *Child : Dominators[&Block]->children()) {
      BasicBlock *Join = Child->getBlock();
      if ((kindOf(*Join).ends_with(".end") || kindOf(*Join) == "sw.epilog") &&
          !followsEarlyExit(*Join))
        return Join;
    }
    return nullptr;
  }

  FailureBranch walk(BasicBlock &Head, bool StopsAtOtherCalls) {
    FailureBranch Path;
    const auto note = [&](Instruction &I, const Effects &Own) {
      if (!Path.Start && Own.any())
        Path.Start = &I;
      Path.Does.add(Own);
    };
    const BasicBlock *Owner = &Head;
    SmallPtrSet<const BasicBlock *, 8> Seen;
    for (BasicBlock *Block = &Head; Block && Seen.insert(Block).second;) {
      for (Instruction &I : *Block) {
        Effects Own;
        if (const auto *Store = dyn_cast<StoreInst>(&I))
          Own.addStore(*Store);
        if (const auto *Call = dyn_cast<CallBase>(&I)) {
          if (StopsAtOtherCalls && isOtherCall(*Call))
            return Path;
          Own = effectsOf(*Call);
        }
        note(I, Own);
      }
      BasicBlock *Next = nextOnPath(*Block);
      if (Next && isFailureLabel(*Next)) {
        Effects Jump;
        Jump.Leaves = true;
        Jump.Names = plainnessOf(Words(kindOf(*Next)));
        note(*Block->getTerminator(), Jump);
        Owner = Next;
      } else if (Next && (!Dominators.dominates(Owner, Next) || leavesArm(*Block))) {
        if (Dominators.dominates(Owner, Next))
          Path.Ends.push_back(Block->getTerminator());
        for (const PHINode &Choice : Next->phis())
          if (const int From = Choice.getBasicBlockIndex(Block); From >= 0)
            note(*Block->getTerminator(), chosenWords(*Choice.getIncomingValue(From), Choice));
        break;
      }
      Block = Next;
    }
    return Path;
  }

  bool isOtherCall(const CallBase &Call) {
    const Function *Callee = calleeOf(Call);
    return !Callee || (!isStandard(*Callee, Finder.Library) && !effectsOf(Call).any());
  }

  // The literals that go to any other function may be a nested check's, or a test's input.
  Effects effectsOf(const CallBase &Call) {
    Effects Own;
    Function *Callee = calleeOf(Call);
    if (!Callee)
      return Own;
    const bool IsStandard = isStandard(*Callee, Finder.Library);
    Own.Asserts = Callee->getName().starts_with("__assert");
    Own.Throws = Callee->getName() == "__cxa_throw";
    Own.Jumps = Callee->getName().contains("longjmp");
    Own.Prints = isPrinter(*Callee);
    const auto *Status = Call.arg_size() == 1 ? dyn_cast<Constant>(Call.getArgOperand(0)) : nullptr;
    Own.Leaves = Call.doesNotReturn() && !(Status && Status->isNullValue());
    bool TakesText = Own.any() || Callee->getName().contains("basic_string");
    if (!IsStandard)
      TakesText = addEffectsOfOwnFunction(Call, *Callee, Own);
    bool FollowsFile = false;
    for (const Value *Argument : Call.args()) {
      const std::optional<StringRef> Literal = TakesText ? literalIn(Argument) : std::nullopt;
      const auto *Number = dyn_cast<ConstantInt>(Argument);
      if (std::exchange(FollowsFile, Literal && namesOwnFile(*Literal, Call)) && Number &&
          Number->getValue().uge(Call.getDebugLoc().getLine()))
        Own.NamedLine = Number->getLimitedValue(abi::kLineBits);
      if (Literal)
        Own.addLiteral(*Literal, Call);
      else if (TakesText && Number && Call.getDebugLoc())
        Own.NamesPlace |= Number->equalsInt(Call.getDebugLoc().getLine());
    }
    return Own;
  }

  // Returns whether it reports what it is given.
  bool addEffectsOfOwnFunction(const CallBase &Call, Function &Callee, Effects &Own) {
    const Words Name(baseNameOf(Callee));
    if (Name.has({"if", "unless"}) || (Name.startsWith("test") && Call.arg_empty()))
      return false;
    if (!Callee.isDeclaration()) {
      const FunctionBranches &Inside = Finder.in(Callee);
      const bool IsCheck = Inside.Asserts > 0 || any_of(Inside.Branches, [](const auto &Branch) {
                             return Branch.Rank >= SignRank::kLikely;
                           });
      if (IsCheck && !Call.doesNotReturn() && !Name.saysFailure())
        return false;
      if (!Call.arg_empty() || Inside.Always.Names != Plainness::Not)
        Own.add(Inside.Always);
      Own.ReturnsOddCode = false;
      if (Call.arg_empty() && !Own.any())
        return false;
    }
    // Not a question such as `failed()`.
    if (Name.saysFailure() && (Call.use_empty() || Call.getType()->isPointerTy() || Own.any()))
      Own.Names = Plainness::Plain;
    Own.Prints |= Callee.isVarArg() && Name.has({"log", "logf", "printf", "print", "diag", "note",
                                                 "report", "msg", "message", "error", "errorf"});
    return Own.any();
  }

  // As in `puts(holds ? "ok" : "not ok")`.
  static Effects chosenWords(const Value &Choice, const Instruction &User) {
    Effects Own;
    if (const std::optional<StringRef> Literal = literalIn(&Choice))
      Own.addLiteral(*Literal, User);
    Own.Prints = Own.Says == Plainness::Plain;
    return Own;
  }

  void considerChoiceOfWords(SelectInst &Select) {
    const Effects IfTrue = chosenWords(*Select.getTrueValue(), Select);
    const Effects IfFalse = chosenWords(*Select.getFalseValue(), Select);
    if (IfTrue.Prints == IfFalse.Prints)
      return;
    FailureBranch Choice;
    Choice.Start = &Select;
    Choice.Selector = Select.getCondition();
    Choice.IsTakenIfZero = IfFalse.Prints;
    Choice.Ends = {Select.getParent()->getTerminator()};
    Choice.Does = IfFalse.Prints ? IfFalse : IfTrue;
    Choice.Inputs.add(*Choice.Selector, Finder.Library);
    Choice.Rank = Choice.Does.rank(false);
    if (Choice.Rank != SignRank::kNone)
      Result.Branches.push_back(std::move(Choice));
  }

  // As in `failures += a != b`, `status |= run(test)` and `ok &= a == b`.
  void considerUpdate(StoreInst &Store) {
    const BinaryOperator *Update = updateIn(Store);
    if (!Update || !Update->getType()->isIntegerTy())
      return;
    Value *Operand = Update->getOperand(1);
    const Value *Source = Operand;
    while (isa<CastInst>(Source))
      Source = cast<CastInst>(Source)->getOperand(0);
    const auto *Call = dyn_cast<CallBase>(Source);
    if (isa<Constant>(Source) || (!Call && !Source->getType()->isIntegerTy(1)))
      return;
    const Words Name(variableAt(Store.getPointerOperand()));
    const bool IsAnd = Update->getOpcode() == Instruction::And;
    const bool MayRunCase = Call && (Call->arg_empty() || !calleeOf(*Call));
    FailureBranch Tally;
    if (IsAnd ? Name.saysSuccess() : plainnessOf(Name) != Plainness::Not)
      Tally.Rank = SignRank::kSure;
    else if (Name.saysSuccess() || (namesStatus(Name) && (MayRunCase || IsAnd)))
      Tally.Rank = SignRank::kLikely;
    else
      return;
    Tally.Start = &Store;
    Tally.Selector = Operand;
    Tally.IsTakenIfZero = IsAnd || Name.saysSuccess();
    Tally.Ends = {Store.getNextNode()};
    Tally.Does.Counts = true;
    Tally.Does.Variable = variableAt(Store.getPointerOperand());
    Tally.Inputs.add(*Operand, Finder.Library);
    Result.Branches.push_back(std::move(Tally));
  }

  // `if (failures > 0) { puts("FAILED"); return 1; }` tells of checks that failed before.
  void dropReportsOfTallies() {
    StringSet<> Tallies;
    for (const FailureBranch &Branch : Result.Branches)
      Tallies.insert(Branch.Does.Variable);
    erase_if(Result.Branches, [&](const FailureBranch &Branch) {
      const bool IsCheck = Branch.IsInMacro && (Branch.Does.Counts || Branch.Does.NamesPlace);
      return !IsCheck && Branch.Inputs.Calls.empty() && !Branch.Inputs.HasArgument &&
             any_of(Branch.Inputs.Variables, [&](StringRef Variable) {
               const Words Name(Variable);
               return !Variable.empty() && (Tallies.contains(Variable) || Name.saysFailure() ||
                                            Name.has({"passed", "errors", "nerrors"}));
             });
    });
  }

  FailureBranchFinder &Finder;
  Function &F;
  const DominatorTree Dominators;
  FunctionBranches Result;
  std::vector<std::pair<const BasicBlock *, FailureBranch>> Arms; // By the block that decides.
  DenseMap<const BasicBlock *, SignRank> BestOf;
  SmallPtrSet<const Instruction *, 16> Starts;
};

} // namespace

// A function that is being searched, or lies very deep among the calls, counts as empty.
const FunctionBranches &FailureBranchFinder::in(Function &F) {
  constexpr unsigned MostDepth = 64;
  static const FunctionBranches None;
  if (Depth == MostDepth)
    return None;
  const auto [Entry, IsNew] = Found.try_emplace(&F);
  if (IsNew) {
    ++Depth;
    Entry->second = BranchSearch(*this, F).run();
    --Depth;
  }
  return Entry->second;
}

} // namespace sensorium
