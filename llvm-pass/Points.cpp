// The IR is still as Clang wrote it, so names tell the source's branches and comparisons from the
// compiler's own. Clang turns `a && !b` into branches in an `if` and into a value elsewhere, and a
// focus makes the one into the other. A condition's point is therefore at each leaf, `a` and `b`,
// which both forms have.
#include "llvm-pass/Points.h"

#include "llvm-pass/Callees.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using sensorium::abi::PointKind;
using sensorium::abi::Scalar;

namespace sensorium {
namespace {

StringRef stemOf(const Value &Named) { return Named.getName().rtrim("0123456789"); }

// 1 for a block that a true condition leads to, and -1 for one that a false one does.
int leaningOf(const BasicBlock &Block) {
  const StringRef Stem = stemOf(Block);
  if (is_contained({"if.then", "land.lhs.true", "land.rhs", "cond.true", "while.body", "for.body",
                    "do.body"},
                   Stem))
    return 1;
  return is_contained({"lor.lhs.false", "lor.rhs", "cond.false"}, Stem) ? -1 : 0;
}

bool isConstructorOrDestructor(const Function &F) {
  ItaniumPartialDemangler Name;
  const std::string Symbol = F.getName().str();
  return F.getName().starts_with("_Z") && !Name.partialDemangle(Symbol.c_str()) &&
         Name.isCtorOrDtor();
}

// The name by which the source calls it. Nothing for a call that the source does not spell.
std::optional<std::string> spelledNameOf(const CallBase &Call) {
  if (isa<MemIntrinsic>(Call))
    return isa<MemSetInst>(Call) ? "memset" : isa<MemMoveInst>(Call) ? "memmove" : "memcpy";
  if (isa<IntrinsicInst, CallBrInst>(Call) || Call.isInlineAsm() || Call.doesNotReturn() ||
      Call.isMustTailCall() || Call.hasFnAttr(Attribute::ReturnsTwice))
    return std::nullopt;
  const Function *Callee = calleeOf(Call);
  if (!Callee)
    return "";
  const StringRef Symbol = Callee->getName();
  if (Symbol.starts_with("__") && !Symbol.ends_with("_chk") && !Symbol.starts_with("__iso"))
    return std::nullopt;
  if (Symbol.starts_with("_Zn") || Symbol.starts_with("_ZT") || isConstructorOrDestructor(*Callee))
    return std::nullopt;
  return baseNameOf(*Callee);
}

bool judgesValue(const CallBase &Call, StringRef Name) {
  const Words Said(Name);
  return (Said.has({"assert", "check", "verify", "compare", "expr", "expression"}) ||
          Said.hasPair("set", {"result"})) &&
         !Said.saysFailure() && !Call.getCalledOperand()->getName().starts_with("_ZNKS");
}

Scalar scalarOf(const CallBase &Call) {
  const Type *Result = Call.getType();
  if (Result->isFloatTy() || Result->isDoubleTy())
    return Scalar::kReal;
  // A small struct comes back as a number too, and is then put together again.
  if (any_of(Call.users(), [](const User *U) {
        const auto *Store = dyn_cast<StoreInst>(U);
        const Value *To = Store ? Store->getPointerOperand() : nullptr;
        const auto *Slot = dyn_cast_or_null<AllocaInst>(To);
        return To && (To->getName().contains("coerce") ||
                      (Slot && Slot->getAllocatedType()->isAggregateType()));
      }))
    return Scalar::kNone;
  if (Result->isPointerTy())
    return Call.hasRetAttr(Attribute::NonNull) || Call.getRetDereferenceableBytes() > 0
               ? Scalar::kNone
               : Scalar::kPointer;
  if (!Result->isIntegerTy() || Result->getIntegerBitWidth() > 64)
    return Scalar::kNone;
  return Result->isIntegerTy(1) ? Scalar::kBool : Scalar::kInteger;
}

// Whether a case can be left out by having this function of test code return at once.
bool canReturnAtOnce(const TaggedFunction &Tagged) {
  const Function &F = *Tagged.Definition;
  const Type *Result = F.getReturnType();
  if (Tagged.Plan->role != abi::Role::kFunction || Tagged.Plan->is_main || F.hasStructRetAttr() ||
      F.doesNotReturn() || !(Result->isVoidTy() || Result->isIntOrPtrTy()))
    return false;
  const Words Name(baseNameOf(F));
  return !Name.has({"setup", "teardown"}) && !Name.hasPair("set", {"up"}) &&
         !Name.hasPair("tear", {"down"});
}

class PointSearch {
public:
  PointSearch(const TaggedFunction &Tagged, bool IsTest, ArrayRef<TailCall> TailCalls,
              PlaceFn PlaceOf)
      : Tagged(Tagged), IsTest(IsTest), PlaceOf(PlaceOf) {
    for (const TailCall &Tail : TailCalls) {
      Copied.insert(Tail.Call);
      for (const TailCall::Step &Step : Tail.Rest)
        Copied.insert(Step.Original);
    }
  }

  SmallVector<FoundPoint, 0> run(ArrayRef<Instruction *> Body) && {
    if (IsTest && canReturnAtOnce(Tagged))
      add({Tagged.BodyStart, PointKind::kTestEntry, {Tagged.Plan->line, 0}});
    // From the last, so that a leaf is first met by way of what negates it.
    for (Instruction *I : reverse(Body))
      considerChoice(*I);
    if (Tagged.Definition->isPresplitCoroutine())
      return std::move(Found);
    std::map<tags::Place, unsigned> CallsAt;
    for (const Instruction *I : Body)
      if (IsTest && isa<CallBase>(I) && !isa<IntrinsicInst>(I) &&
          !cast<CallBase>(I)->getCalledOperand()->getName().starts_with("__"))
        ++CallsAt[PlaceOf(*I)];
    // All of a check's macro has one place, so its calls could not be told apart.
    for (Instruction *I : Body)
      if (auto *Call = dyn_cast<CallBase>(I); Call && !Copied.contains(I))
        considerCall(*Call, /*IsInCheck=*/IsTest && CallsAt[PlaceOf(*I)] > 2);
    for (const auto &[Variable, Before, Place] : Tagged.Variables)
      add({Before, PointKind::kVariable, Place, stemOf(*Variable).str(), Scalar::kNone, false,
           Variable});
    return std::move(Found);
  }

private:
  void add(FoundPoint Point) {
    if (Point.Place.Line != 0)
      Found.push_back(std::move(Point));
  }

  void considerChoice(Instruction &I) {
    if (auto *Branch = dyn_cast<BranchInst>(&I); Branch && Branch->isConditional()) {
      const int First = leaningOf(*Branch->getSuccessor(0));
      const int Second = leaningOf(*Branch->getSuccessor(1));
      if (First != 0 || Second != 0)
        addLeaves(Branch->getCondition(), First < Second, I);
    } else if (auto *Select = dyn_cast<SelectInst>(&I); Select && stemOf(I) == "cond") {
      addLeaves(Select->getCondition(), false, I);
    } else if ((isa<CmpInst>(I) && stemOf(I) == "cmp") || stemOf(I) == "lnot" || joinsLogic(I)) {
      addLeaves(&I, false, I);
    } else if (isa<SwitchInst>(I) && !IsTest) {
      for (BasicBlock *Arm : successors(&I))
        addArm(*Arm);
    }
  }

  static bool joinsLogic(const Instruction &I) {
    return isa<PHINode>(I) && is_contained({"land.end", "lor.end"}, stemOf(*I.getParent()));
  }

  // The truth value that was widened to make this number, as `!!x` and __builtin_expect do.
  static Value *truthBehind(Value *Number) {
    for (;;) {
      const auto *Hint = dyn_cast<IntrinsicInst>(Number);
      if (Hint && Hint->getIntrinsicID() == Intrinsic::expect)
        Number = Hint->getArgOperand(0);
      else if (isa<ZExtInst, SExtInst>(Number))
        Number = cast<Instruction>(Number)->getOperand(0);
      else
        return Number->getType()->isIntegerTy(1) ? Number : nullptr;
    }
  }

  void addLeaves(Value *Truth, bool IsNegated, const Instruction &User) {
    using namespace PatternMatch;
    auto *I = dyn_cast<Instruction>(Truth);
    if (!I || !I->getType()->isIntegerTy(1) || Copied.contains(I) || !Seen.insert(I).second)
      return;
    if (Value *Inner = nullptr; match(I, m_Not(m_Value(Inner))))
      return addLeaves(Inner, !IsNegated, User);
    if (Value *Inner =
            isa<ICmpInst>(I) && stemOf(*I) == "tobool" ? truthBehind(I->getOperand(0)) : nullptr)
      return addLeaves(Inner, IsNegated, User);
    if (joinsLogic(*I)) {
      for (Value *Incoming : I->operand_values())
        addLeaves(Incoming, false, User);
      return;
    }
    const tags::Place Own = PlaceOf(*I);
    add({I, PointKind::kCondition, Own.Line != 0 ? Own : PlaceOf(User), "", Scalar::kBool,
         IsNegated});
  }

  void addArm(BasicBlock &Arm) {
    const auto First = find_if(Arm, [&](const Instruction &I) { return PlaceOf(I).Line != 0; });
    if (is_contained({"sw.bb", "sw.default"}, stemOf(Arm)) && First != Arm.end() &&
        Seen.insert(&Arm).second)
      add({&*Arm.getFirstInsertionPt(), PointKind::kArm, PlaceOf(*First)});
  }

  void considerCall(CallBase &Call, bool IsInCheck) {
    const tags::Place Place = PlaceOf(Call);
    const std::optional<std::string> Name = Place.Line == 0 ? std::nullopt : nameOf(Call);
    if (!Name)
      return;
    if (IsTest && judgesValue(Call, *Name))
      return add({&Call, PointKind::kCheck, Place});
    const auto *Invoke = dyn_cast<InvokeInst>(&Call);
    if (IsInCheck || (Invoke && isa<PHINode>(Invoke->getNormalDest()->front())))
      return;
    if (!Call.use_empty()) {
      if (const Scalar Kind = scalarOf(Call); Kind != Scalar::kNone)
        add({&Call, PointKind::kResult, Place, *Name, Kind});
    } else if (!Call.hasStructRetAttr() && (!isa<MemIntrinsic>(Call) || isSpelledCopy(Call))) {
      add({&Call, PointKind::kCall, Place, *Name});
    }
  }

  // Clang also copies whole structs so, and the optimiser must stay free to take those apart.
  static bool isSpelledCopy(const CallBase &Call) {
    return !isa<AllocaInst>(Call.getArgOperand(0)) &&
           !Call.hasMetadata(LLVMContext::MD_tbaa_struct);
  }

  std::optional<std::string> nameOf(const CallBase &Call) {
    const auto [Entry, IsNew] = Names.try_emplace(Call.getCalledOperand());
    if (IsNew)
      Entry->second = spelledNameOf(Call);
    return Call.doesNotReturn() || Call.isMustTailCall() ? std::nullopt : Entry->second;
  }

  const TaggedFunction &Tagged;
  const bool IsTest;
  PlaceFn PlaceOf;
  SmallPtrSet<const Instruction *, 8> Copied; // To a tail call's second path.
  SmallPtrSet<const Value *, 32> Seen;
  DenseMap<const Value *, std::optional<std::string>> Names;
  SmallVector<FoundPoint, 0> Found;
};

} // namespace

SmallVector<FoundPoint, 0> findPoints(const TaggedFunction &Tagged, bool IsTest,
                                      ArrayRef<Instruction *> Body, ArrayRef<TailCall> TailCalls,
                                      PlaceFn PlaceOf) {
  return PointSearch(Tagged, IsTest, TailCalls, PlaceOf).run(Body);
}

bool usesFramework(const TaggedFunction &Tagged, const TaggedModule &Tags) {
  const Function &F = *Tagged.Definition;
  return F.getName().contains("8TestBodyEv") || any_of(instructions(F), [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           const Function *Callee = Call ? calleeOf(*Call) : nullptr;
           const std::optional<std::string> Name =
               Callee && !Tags.isTraced(*Callee) ? spelledNameOf(*Call) : std::nullopt;
           return Name && judgesValue(*Call, *Name);
         });
}

} // namespace sensorium
