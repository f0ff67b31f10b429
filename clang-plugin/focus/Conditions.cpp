#include "clang-plugin/focus/Conditions.h"

#include "clang-plugin/focus/Places.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace sensorium {
namespace {

constexpr size_t LongestCondition = 160;
constexpr size_t MostOperands = 8;

bool isStandardText(QualType Type) {
  const RecordDecl *Class = Type->getAsRecordDecl();
  return Class && Class->isInStdNamespace() && Class->getIdentifier() &&
         llvm::is_contained({"basic_string", "basic_string_view"}, Class->getName());
}

// The operands of a built-in operator that only combines values, or of a comparison of objects.
SmallVector<Stmt **, 2> partsOf(Expr *E) {
  if (auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return {slotOf(E, Rewritten->getSemanticForm())};
  if (auto *Call = dyn_cast<CallExpr>(E)) {
    auto **Arguments = reinterpret_cast<Stmt **>(Call->getArgs());
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(E);
    if (Operator && Operator->isComparisonOp())
      return {Arguments, Arguments + 1};
    if (Call->getBuiltinCallee() == Builtin::BI__builtin_expect)
      return {Arguments};
  }
  const auto *Cast = dyn_cast<CastExpr>(E);
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  SmallVector<Stmt **, 2> Parts;
  if (isa<ParenExpr, ExprWithCleanups>(E) || (Cast && Cast->getCastKind() != CK_LValueToRValue) ||
      (Binary && !Binary->isAssignmentOp() && !Binary->isCommaOp() && !Binary->isPtrMemOp()) ||
      (Unary && Unary->isArithmeticOp()))
    for (Stmt *&Child : E->children())
      Parts.push_back(&Child);
  return Parts;
}

class OperandWalk {
public:
  explicit OperandWalk(BodyBuilder &Builder) : Builder(Builder) {}

  // A truth value that stands alone, or negated, is told by the outcome.
  void visit(Stmt **Slot, bool IsAlone, unsigned Depth) {
    auto *E = cast<Expr>(*Slot);
    if (Names.size() == MostOperands || Depth > 4 * MostOperands)
      return;
    const SmallVector<Stmt **, 2> Parts = partsOf(E);
    for (Stmt **Part : Parts)
      visit(Part, IsAlone && Parts.size() == 1, Depth + 1);
    if (Parts.empty() && !(IsAlone && E->getType()->isBooleanType()))
      add(Slot);
  }

private:
  void add(Stmt **Slot) {
    auto *E = cast<Expr>(*Slot);
    const Expr *Bare = E->IgnoreParenImpCasts();
    ASTContext &Context = Builder.Context;
    QualType Type = E->getType();
    if (!(isPlace(Bare) || isa<CallExpr>(Bare)) || !Builder.isOwnText(Bare->getExprLoc()) ||
        (E->isPRValue() && E->isEvaluatable(Context)))
      return;
    if (Type->isRealFloatingType() && isa<ImplicitCastExpr>(E)) {
      Slot = slotOf(E, cast<ImplicitCastExpr>(E)->getSubExpr());
      E = cast<Expr>(*Slot);
    }
    const bool IsPointer = Type->isPointerType() && !Type->isFunctionPointerType() &&
                           !Type->getPointeeType().hasAddressSpace();
    const bool IsInWord =
        E->isPRValue() &&
        (IsPointer || (Type->isIntegralOrEnumerationType() && Context.getTypeSize(Type) <= 64));
    const bool IsInMemory = E->isLValue() && E->getObjectKind() == OK_Ordinary &&
                            !E->getType().hasAddressSpace() &&
                            (Type->isRealFloatingType() || isStandardText(Type));
    std::string Name = spell(E, Context).Written;
    if ((!IsInWord && !IsInMemory) || !Names.insert(Name).second)
      return;
    // It is the pointer that the condition tests, and what it points at may not be there.
    if (IsPointer && !Type->getPointeeType()->isAnyCharacterType())
      Type = Context.VoidPtrTy;
    const abi::CellId Id =
        Builder.add({.Name = std::move(Name),
                     .Type = Type,
                     .Kind = abi::CellKind::kIndex,
                     .IsInWord = IsInWord,
                     .Flags = abi::kIsOperand,
                     .Offset = static_cast<uint32_t>(Builder.Body.Statements.size() - 1)});
    Builder.edit(IsInWord ? Edit::Kind::PassValue : Edit::Kind::PassAddress, Slot,
                 Builder.marker(*Slot, tags::MarkerAction::ReadIndex, Id));
  }

  BodyBuilder &Builder;
  llvm::StringSet<> Names;
};

} // namespace

std::string textOf(SourceRange Range, const BodyBuilder &Builder) {
  const SourceManager &Sources = Builder.Context.getSourceManager();
  const LangOptions &Language = Builder.Context.getLangOpts();
  const CharSourceRange Characters =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Range), Sources, Language);
  if (Characters.isInvalid())
    return "";
  const std::string Source = Lexer::getSourceText(Characters, Sources, Language).str();
  Lexer Tokens(Characters.getBegin(), Language, Source.data(), Source.data(),
               Source.data() + Source.size());
  std::string Text;
  for (Token Next; Tokens.getBufferLocation() != Source.data() + Source.size();) {
    Tokens.LexFromRawLexer(Next);
    if (Next.is(tok::eof))
      break;
    if (!Text.empty() && (Next.hasLeadingSpace() || Next.isAtStartOfLine()))
      Text += ' ';
    // Whole tokens only: half of a secret would not be recognised as one.
    if (Text.size() + Next.getLength() > LongestCondition)
      return Text + "...";
    Text.append(Tokens.getBufferLocation() - Next.getLength(), Next.getLength());
  }
  return Text;
}

void addOperands(Stmt **Condition, BodyBuilder &Builder) {
  OperandWalk(Builder).visit(Condition, true, 0);
}

} // namespace sensorium
