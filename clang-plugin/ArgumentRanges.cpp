// A wrong pairing shows a wrong value, as `open_font(name, size)` would. So it takes two signs that
// agree, out of these: the number's name, its place after the pointer, a type that seldom comes
// alone, and a body that walks the pointer up to that number. Without the last it remains a guess.
#include "clang-plugin/ArgumentRanges.h"

#include "clang-plugin/BoundNames.h"
#include "clang-plugin/TypeTable.h"

using namespace clang;
using sensorium::abi::RangeKind;

namespace sensorium {
namespace {

class RangeChooser {
public:
  RangeChooser(const FunctionDecl *Function, unsigned Position, const PointerUse &Use, bool IsText)
      : Parameters(Function->parameters()), Position(Position), Pointer(Parameters[Position]),
        Pointee(Pointer->getType()->getPointeeType()), Use(Use),
        IsText(IsText && isLetter(Pointee)) {}

  const ParmVarDecl *length() const {
    const ParmVarDecl *Best = nullptr;
    std::tuple<bool, bool, Measure> BestRank;
    for (const ParmVarDecl *Number : Parameters) {
      if (!canBeLength(Number) || Use.Indexes.contains(Number))
        continue;
      const BoundName Name = boundName(Number->getName(), Pointer->getName());
      const std::tuple Rank(Name.NamesPointer && Name.Kind != Measure::Capacity, follows(Number),
                            Name.Kind);
      if (isLength(Number, Name) && (!Best || Rank > BestRank))
        std::tie(Best, BestRank) = std::tie(Number, Rank);
    }
    return Best;
  }

  const ParmVarDecl *end() const {
    if (isEndName(Pointer->getName()) || Pointee->isVoidType())
      return nullptr;
    for (const ParmVarDecl *End : Parameters.drop_front(Position + 1)) {
      if (!End->getType()->isPointerType() || !isEndName(End->getName()) ||
          !End->getASTContext().hasSameUnqualifiedType(End->getType()->getPointeeType(), Pointee))
        continue;
      const bool IsSpelledOut = Pointer->getName() == "begin" && End->getName() == "end" &&
                                Pointee->isScalarType() && !IsText;
      if (IsSpelledOut || (Use.IsWalked && Use.Ends.contains(End)))
        return End;
    }
    return nullptr;
  }

  bool isText() const { return IsText; }

private:
  // Directly, or after another measure of the same pointer.
  bool follows(const ParmVarDecl *Number) const {
    const unsigned At = Number->getFunctionScopeIndex();
    return At == Position + 1 ||
           (At == Position + 2 && canBeLength(Parameters[At - 1]) &&
            boundName(Parameters[At - 1]->getName(), Pointer->getName()).Kind != Measure::None);
  }

  bool isLength(const ParmVarDecl *Number, BoundName Name) const {
    if (Name.Kind == Measure::None)
      return Use.LoopLimits.contains(Number) && Use.Limits.size() == 1 && !isLetter(Pointee) &&
             !Pointee->isVoidType();
    if (Use.Limits.contains(Number))
      return true;
    if (!Name.NamesPointer && !follows(Number))
      return false;
    if (Pointee->isVoidType())
      return (Pointee.isConstQualified() || Use.IsWalked) && !hasTwoMeasures();
    if (isLetter(Pointee))
      return Name.NamesPointer || Name.Kind == Measure::Length || isDataName(Pointer->getName()) ||
             isOutputName(Pointer->getName()) ||
             (IsText ? !Pointee.isConstQualified() && Name.Kind != Measure::Count : Use.IsWalked);
    if (Use.IsWalked || isByte(Pointee))
      return true;
    const bool IsPlural = Pointer->getName().ends_with("s") || Pointer->getName() == "argv";
    if (!Pointee->isScalarType())
      return IsPlural && Name.NamesPointer && Name.Kind == Measure::Count;
    return Name.NamesPointer || Pointee.isConstQualified() || isDataName(Pointer->getName());
  }

  // As in qsort(), where neither is the number of bytes.
  bool hasTwoMeasures() const {
    return Position + 2 < Parameters.size() && follows(Parameters[Position + 2]) &&
           boundName(Parameters[Position + 2]->getName(), "").Kind != Measure::None;
  }

  const ArrayRef<ParmVarDecl *> Parameters;
  const unsigned Position;
  const ParmVarDecl *const Pointer;
  const QualType Pointee;
  const PointerUse &Use;
  const bool IsText;
};

} // namespace

void chooseRange(const FunctionDecl *Function, unsigned Position, const PointerUse &Use,
                 ArgumentPlan &Plan) {
  const ParmVarDecl *Pointer = Function->getParamDecl(Position);
  const QualType Pointee = Pointer->getType()->getPointeeType();
  if (!Pointer->getType()->isPointerType() || Pointee->isFunctionType())
    return;
  const RangeChooser Chooser(Function, Position, Use, Plan.IsText);
  const auto *Array = Pointer->getASTContext().getAsConstantArrayType(Pointer->getOriginalType());
  const ParmVarDecl *End = Chooser.end();
  Plan.Bound = End ? End : Chooser.length();
  if (End) {
    Plan.Range = RangeKind::kEnd;
  } else if (Plan.Bound) {
    Plan.Range = Chooser.isText() ? RangeKind::kCapacity : RangeKind::kLength;
  } else if (Array && !isLetter(Pointee) && Array->getZExtSize() > 1) {
    Plan.Range = RangeKind::kFixed;
    Plan.Count = std::min<uint64_t>(Array->getZExtSize(), UINT32_MAX);
  } else if (Pointer->getName() == "argv" || (Function->isMain() && Position == 1)) {
    if (Pointee->isPointerType())
      Plan.Range = RangeKind::kUntilNull;
  }
}

void settleRange(const ParmVarDecl *Parameter, const PointerUse &Use, ArgumentPlan &Plan) {
  if (!Parameter->getType()->isPointerType())
    return;
  const QualType Pointee = Parameter->getType()->getPointeeType();
  const bool IsOutput = (Plan.Flags & abi::kIsOutput) != 0;
  if (Plan.Range == RangeKind::kLength && !IsOutput &&
      boundName(Plan.Bound->getName(), Parameter->getName()).Kind == Measure::Capacity) {
    Plan.Range = isLetter(Pointee) ? std::optional(RangeKind::kCapacity) : std::nullopt;
    Plan.Bound = Plan.Range ? Plan.Bound : nullptr;
  }
  if (Plan.Range == RangeKind::kLength && !Use.Limits.contains(Plan.Bound) &&
      Parameter->getName() != "argv") {
    Plan.IsGuessed = isCStringPointee(Pointee) || Use.IsWalked;
    Plan.Count = std::min<uint64_t>(Use.Reached, UINT32_MAX);
  }
  if (Plan.Range || !(isLetter(Pointee) || isByte(Pointee)))
    return;
  const bool IsOneByte = !isCStringPointee(Pointee) && !Use.IsWalked;
  if (IsOutput ? !IsOneByte : Plan.IsText && !isCStringPointee(Pointee)) {
    Plan.Range = RangeKind::kOpen;
  } else if (isByte(Pointee) && !Plan.IsText && Use.Reached > 1) {
    Plan.Range = RangeKind::kAtLeast;
    Plan.Count = std::min<uint64_t>(Use.Reached, abi::kMaxTextUnits);
  }
}

} // namespace sensorium
