#include "llvm-pass/Effects.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace sensorium {
namespace {

// What the function returns when it runs to its end, if that is a constant.
const Constant *finalResult(const Value &ResultSlot) {
  for (const BasicBlock &Block : reverse(*cast<Instruction>(ResultSlot).getFunction()))
    for (const Instruction &I : reverse(Block))
      if (const auto *Store = dyn_cast<StoreInst>(&I);
          Store && Store->getPointerOperand() == &ResultSlot)
        return dyn_cast<Constant>(Store->getValueOperand());
  return nullptr;
}

bool isOddResult(const Constant &Result, const Value &ResultSlot) {
  constexpr uint64_t SkippedByAutomake = 77;
  const auto *Code = dyn_cast<ConstantInt>(&Result);
  const Constant *Final = finalResult(ResultSlot);
  if (Code && Code->getBitWidth() == 1)
    return Final && Code->isZero();
  if (Code && Code->equalsInt(SkippedByAutomake))
    return false;
  const bool IsMain = cast<Instruction>(ResultSlot).getFunction()->getName() == "main";
  return IsMain ? !Result.isNullValue() : Final && Final != &Result;
}

} // namespace

StringRef variableAt(const Value *Address) {
  if (const auto *Pointer = dyn_cast<LoadInst>(Address))
    Address = Pointer->getPointerOperand();
  // A field of a global has no name of its own.
  if (const auto *Field = dyn_cast<GEPOperator>(Address); Field && !Field->hasName())
    Address = Field->getPointerOperand();
  StringRef Name = Address->getName().rtrim("0123456789");
  Name.consume_back(".addr");
  Name.consume_back(".");
  // A local static comes after its function's name: `f.count` in C, `_ZZ1fvE5count` in C++.
  const size_t Last = Name.find_last_of(Name.starts_with("_Z") ? "0123456789" : ".");
  return Last == StringRef::npos ? Name : Name.substr(Last + 1);
}

Plainness plainnessOf(const Words &Name) {
  if (Name.saysFailure())
    return Plainness::Plain;
  return Name.hintsAtFailure() ? Plainness::Hint : Plainness::Not;
}

bool namesStatus(const Words &Name) {
  return Name.has({"rc", "rv", "ret", "retval", "res", "result", "status", "exit", "outcome"});
}

const BinaryOperator *updateIn(const StoreInst &Store) {
  const Value *Stored = Store.getValueOperand();
  // A `bool` is widened, updated and compared with 0.
  while (isa<CastInst, ICmpInst>(Stored))
    Stored = cast<Instruction>(Stored)->getOperand(0);
  const auto *Update = dyn_cast<BinaryOperator>(Stored);
  if (!Update ||
      !is_contained({Instruction::Add, Instruction::Or, Instruction::And}, Update->getOpcode()))
    return nullptr;
  const Value *Old = Update->getOperand(0);
  while (isa<CastInst>(Old))
    Old = cast<CastInst>(Old)->getOperand(0);
  const auto *Load = dyn_cast<LoadInst>(Old);
  return Load && variableAt(Load->getPointerOperand()) == variableAt(Store.getPointerOperand())
             ? Update
             : nullptr;
}

void Effects::add(const Effects &Other) {
  Prints |= Other.Prints;
  Counts |= Other.Counts;
  Leaves |= Other.Leaves;
  Jumps |= Other.Jumps;
  Throws |= Other.Throws;
  ReturnsOddCode |= Other.ReturnsOddCode;
  NamesPlace |= Other.NamesPlace;
  Asserts |= Other.Asserts;
  SaysSuccess |= Other.SaysSuccess;
  IsExcused |= Other.IsExcused;
  IsSummary |= Other.IsSummary;
  NamedLine = std::max(NamedLine, Other.NamedLine);
  Says = std::max(Says, Other.Says);
  Names = std::max(Names, Other.Names);
  if (Other.Text.size() > Text.size())
    Text = Other.Text;
  if (Variable.empty())
    Variable = Other.Variable;
}

void Effects::addLiteral(StringRef Literal, const Instruction &User) {
  if (namesOwnFile(Literal, User)) {
    NamesPlace = true;
    if (!Literal.contains(' '))
      return;
  }
  // A quoted condition may have any words, so those that come first count most.
  const Words Start(Literal.ltrim(" \t\n").take_until([](char Letter) { return Letter == ':'; }));
  const Words All(Literal);
  const bool IsReport = Start.saysFailure() && !Start.excuses();
  // TAP's `not ok` is often printed in two parts.
  Says = std::max(Says, Literal == "not " ? Plainness::Plain : plainnessOf(All));
  SaysSuccess |= Start.saysSuccess();
  IsExcused |= !IsReport && All.excuses();
  IsSummary |= All.saysFailure() && All.has({"passed"}) && Literal.count('%') > 1;
  if (Literal.size() > Text.size())
    Text = Literal;
}

void Effects::addStore(const StoreInst &Store) {
  const Value *Address = Store.getPointerOperand();
  const auto *Stored = dyn_cast<Constant>(Store.getValueOperand());
  if (const std::optional<StringRef> Literal = literalIn(Store.getValueOperand()))
    addLiteral(*Literal, Store);
  if (isa<AllocaInst>(Address) && Address->getName() == "retval") {
    if (Stored && isOddResult(*Stored, *Address))
      Leaves = ReturnsOddCode = true;
    return;
  }
  const BinaryOperator *Update = updateIn(Store);
  const auto *Step = Update ? dyn_cast<ConstantInt>(Update->getOperand(1)) : nullptr;
  const bool Increments = Step && !Step->isNegative() && Update->getOpcode() != Instruction::And;
  if (!Increments && !isa_and_nonnull<ConstantInt>(Stored))
    return;
  const Words Name(variableAt(Address));
  const bool IsCleared = !Increments && Stored->isNullValue();
  Plainness Named = IsCleared ? Plainness::Not : plainnessOf(Name);
  if (Name.saysSuccess() && IsCleared)
    Named = Plainness::Hint;
  else if (Name.saysSuccess() || Name.excuses())
    SaysSuccess |= !IsCleared;
  // Any other function's local is gone before a verdict is given.
  const bool Lasts = !isa<AllocaInst>(Address) || Store.getFunction()->getName() == "main";
  if ((Increments && Lasts) || Named != Plainness::Not || (!IsCleared && namesStatus(Name))) {
    Counts = true;
    Names = std::max(Names, Named);
    Variable = variableAt(Address);
  }
}

// Each thing that it does is a point, and a plain word of failure is two.
abi::SignRank Effects::rank(bool IsReused) const {
  const bool IsPlain = Says == Plainness::Plain || Names == Plainness::Plain;
  if (!any() || IsSummary || (IsExcused && Names != Plainness::Plain) ||
      (SaysSuccess && !IsPlain && !Leaves))
    return abi::SignRank::kNone;
  const int ForNames = Names == Plainness::Plain ? 2 : int{Counts} + static_cast<int>(Names);
  const int Points = static_cast<int>(Says) + ForNames + int{Prints} + int{NamesPlace} +
                     int{Leaves} + int{ReturnsOddCode && !Prints};
  // A macro that logs also prints its place, and a helper that describes a value also counts.
  const bool HasWords = Says != Plainness::Not || Names != Plainness::Not;
  const bool IsTelling = IsPlain || Leaves || (Counts && (Prints || HasWords || NamesPlace));
  const bool IsPartOfHarness =
      IsReused && (HasWords || NamesPlace) && (Prints || Counts || NamesPlace);
  const int Needed = IsPlain || IsPartOfHarness || NamesPlace ? 3 : 4;
  if (IsTelling && (Points + int{IsPartOfHarness} >= Needed || (IsReused && Jumps)))
    return abi::SignRank::kSure;
  if (Points >= 2 && (IsTelling || Says != Plainness::Not))
    return abi::SignRank::kLikely;
  return Points + int{IsReused} >= 2 ? abi::SignRank::kPossible : abi::SignRank::kNone;
}

} // namespace sensorium
