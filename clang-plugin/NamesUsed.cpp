// One walk over the body, in no order. It notes which variables were given or compared with which
// others. So a use of a local pointer counts for the parameter or field that it was copied from,
// and an index is taken to stay within a field's length if it is tied to that length somewhere.
#include "clang-plugin/NamesUsed.h"

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/FieldExtents.h"

#include "clang-plugin/ArgumentPlans.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace clang;

namespace sensorium {
namespace {

const ValueDecl *declNamedBy(const Stmt *S) {
  if (const auto *Member = dyn_cast<MemberExpr>(S))
    return dyn_cast<FieldDecl>(Member->getMemberDecl());
  const auto *Reference = dyn_cast<DeclRefExpr>(S);
  return Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
}

// The variable or field that holds the number, or the address, which `E` is or is near to.
const ValueDecl *originOf(const Expr *E) {
  for (;;) {
    E = E->IgnoreParenCasts();
    const auto *Step = dyn_cast<UnaryOperator>(E);
    const auto *Sum = dyn_cast<BinaryOperator>(E);
    if (Step && Step->isIncrementDecrementOp())
      E = Step->getSubExpr();
    else if (Sum && Sum->isAdditiveOp())
      E = Sum->getLHS();
    else
      return declNamedBy(E);
  }
}

// Unlike a map's, their `[]` adds nothing.
bool isSequence(QualType T) {
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  return Class && Class->isInStdNamespace() &&
         llvm::is_contained({"vector", "array", "deque", "basic_string"}, Class->getName());
}

// The name of the variable within which `E` lies.
const Expr *holderOf(const Expr *E) {
  for (;;) {
    E = E->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(E);
    const auto *Element = dyn_cast<ArraySubscriptExpr>(E);
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
    if (Call && Call->getOperator() == OO_Subscript && isSequence(Call->getArg(0)->getType()))
      E = Call->getArg(0);
    else if (Member && !Member->isArrow())
      E = Member->getBase();
    else if (Element && Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType())
      E = Element->getBase();
    else
      return E;
  }
}

class NameWalk {
public:
  UsedNames run(const FunctionDecl *Function) && {
    const auto Visit = [this](const Stmt *S, const Stmt * /*Parent*/) { visit(S); };
    forEachStatement(Function->getBody(), true, Visit);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initialiser : Constructor->inits()) {
        if (!Initialiser->isWritten())
          continue;
        if (const FieldDecl *Field = Initialiser->getAnyMember(); Field && Field->getIdentifier())
          Words.insert(Field->getName().str());
        forEachStatement(Initialiser->getInit(), true, Visit);
      }
    for (const auto &[Pointer, Index] : Reaches)
      for (const ValueDecl *Source : closure(Pointer, Sources))
        addReach(Source, Index);
    for (const auto &[Pointer, Length] : Spans)
      for (const ValueDecl *Source : closure(Pointer, Sources))
        if (const FieldDecl *Bound = boundOfField(Source);
            Bound &&
            (closure(Length, Ties).contains(Bound) || closure(Bound, Ties).contains(Length)))
          BoundedFields.push_back(cast<FieldDecl>(Source));
    for (const DeclRefExpr *Use : ParameterUses)
      if (!OnlyRead.contains(Use) && llvm::is_contained(Function->parameters(), Use->getDecl()))
        Words.insert(Use->getDecl()->getNameAsString() + "=");
    if (Function->isVariadic() || Function->getNumParams() >= abi::kMaxParameters)
      Words.insert("*[]");
    return {llvm::join(Words, " "), std::move(BoundedFields)};
  }

private:
  using Links = llvm::DenseMap<const ValueDecl *, SmallVector<const ValueDecl *, 1>>;

  static llvm::SetVector<const ValueDecl *> closure(const ValueDecl *Start, const Links &Next) {
    llvm::SetVector<const ValueDecl *> Found;
    Found.insert(Start);
    for (size_t Index = 0; Index < Found.size(); ++Index)
      for (const ValueDecl *Linked : Next.lookup(Found[Index]))
        Found.insert(Linked);
    return Found;
  }

  static const FieldDecl *boundOfField(const ValueDecl *Pointer) {
    const auto *Field = dyn_cast<FieldDecl>(Pointer);
    return Field ? boundOf(Field) : nullptr;
  }

  void addReach(const ValueDecl *Pointer, const ValueDecl *Index) {
    const auto *Field = dyn_cast<FieldDecl>(Pointer);
    const FieldDecl *Bound = boundOfField(Pointer);
    if (Bound && closure(Index, Ties).contains(Bound))
      BoundedFields.push_back(Field);
    else if (Bound || Pointer->getType()->isPointerType())
      Words.insert((Field ? "." : "") + Pointer->getNameAsString() + "[]");
  }

  void noteReach(const Expr *Pointer, const Expr *Index) {
    const ValueDecl *Named = Pointer->getType()->isPointerType() ? originOf(Pointer) : nullptr;
    if (Named)
      Reaches.emplace_back(Named, Index ? originOf(Index) : Named);
  }

  // A library takes a pointer's length by value and after it, as memcpy and std::string do, or
  // before it for `%.*s`.
  void noteSpans(const FunctionDecl *Callee, ArrayRef<const Expr *> Arguments) {
    if (!Callee || !isLibraryFunction(Callee))
      return;
    bool HasPrecision = false;
    for (const auto &[At, Argument] : llvm::enumerate(Arguments)) {
      if (const auto *Format = dyn_cast<StringLiteral>(Argument->IgnoreParenCasts()))
        HasPrecision |= Format->getBytes().contains(".*s");
      const ValueDecl *Pointer =
          Argument->getType()->isPointerType() ? originOf(Argument) : nullptr;
      if (!Pointer)
        continue;
      const size_t Named = std::min<size_t>(Callee->getNumParams(), Arguments.size());
      for (const Expr *Length : At < Named     ? Arguments.slice(At + 1, Named - At - 1)
                                : HasPrecision ? Arguments.slice(At - 1, 1)
                                               : ArrayRef<const Expr *>())
        if (const ValueDecl *Number = Length->isPRValue() ? originOf(Length) : nullptr)
          Spans.emplace_back(Pointer, Number);
    }
  }

  void tie(const ValueDecl *Variable, const Expr *Other) {
    const auto *Sum = dyn_cast<BinaryOperator>(Other->IgnoreParenCasts());
    const bool IsInRight = Sum && (Sum->getOpcode() == BO_Rem ||
                                   (Sum->getOpcode() == BO_Add && Sum->getType()->isPointerType()));
    if (const ValueDecl *Limit = originOf(IsInRight ? Sum->getRHS() : Other); Variable && Limit)
      Ties[Variable].push_back(Limit);
  }

  void noteGiven(const ValueDecl *Variable, const Expr *Value) {
    tie(Variable, Value);
    if (const ValueDecl *Source = originOf(Value);
        Source && isa_and_nonnull<VarDecl>(Variable) && Variable->getType()->isPointerType())
      Sources[Variable].push_back(Source);
  }

  void visitCast(const CastExpr *Cast) {
    const Expr *Operand = Cast->getSubExpr();
    if (Cast->getCastKind() == CK_LValueToRValue || Cast->getCastKind() == CK_ToVoid ||
        (Cast->isGLValue() && Cast->getType().isConstQualified()))
      OnlyRead.insert(holderOf(Operand));
    if (Operand->getType()->isVoidPointerType() && Cast->getType()->isPointerType() &&
        !Cast->getType()->isVoidPointerType())
      noteReach(Operand, nullptr);
  }

  void visitOperator(const BinaryOperator *Operator) {
    const Expr *Left = Operator->getLHS();
    const Expr *Right = Operator->getRHS();
    if (Operator->getOpcode() == BO_Assign) {
      noteGiven(originOf(Left), Right);
    } else if (Operator->isComparisonOp()) {
      tie(originOf(Left), Right);
      tie(originOf(Right), Left);
    } else if (Operator->isAdditiveOp() || Operator->isCompoundAssignmentOp()) {
      noteReach(Left, Right);
    }
  }

  void visit(const Stmt *S) {
    const ValueDecl *Named = declNamedBy(S);
    if (isa_and_nonnull<FieldDecl>(Named) && Named->getIdentifier()) {
      Words.insert(Named->getName().str());
    } else if (isa_and_nonnull<ParmVarDecl>(Named)) {
      if (!Named->getType()->isReferenceType() && !Named->getType().isConstQualified())
        ParameterUses.push_back(cast<DeclRefExpr>(S));
    } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(S)) {
      noteReach(Element->getBase(), Element->getIdx());
    } else if (const auto *Step = dyn_cast<UnaryOperator>(S)) {
      if (Step->isIncrementDecrementOp())
        noteReach(Step->getSubExpr(), nullptr);
    } else if (const auto *Operator = dyn_cast<BinaryOperator>(S)) {
      visitOperator(Operator);
    } else if (const auto *Cast = dyn_cast<CastExpr>(S)) {
      visitCast(Cast);
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      noteSpans(Call->getDirectCallee(), {Call->getArgs(), Call->getNumArgs()});
      // As memcpy and fwrite do, the callee reads through a `const void*`.
      for (const Expr *Argument : Call->arguments())
        if (Argument->IgnoreParenImpCasts()->getType()->isVoidPointerType() &&
            Argument->getType()->isPointerType() &&
            Argument->getType()->getPointeeType().isConstQualified())
          noteReach(Argument, nullptr);
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(S)) {
      noteSpans(Made->getConstructor(), {Made->getArgs(), Made->getNumArgs()});
    } else if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(S)) {
      if (!Size->isArgumentType())
        OnlyRead.insert(holderOf(Size->getArgumentExpr()));
    } else if (const auto *Loop = dyn_cast<CXXForRangeStmt>(S)) {
      const QualType Element = Loop->getLoopVariable()->getType();
      if (!Element->isReferenceType() || Element.getNonReferenceType().isConstQualified())
        OnlyRead.insert(holderOf(Loop->getRangeInit()));
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D); Variable && Variable->getInit())
          noteGiven(Variable, Variable->getInit());
    }
  }

  std::set<std::string> Words;
  // Each pointer that is indexed, stepped or looked through, and what decides how far.
  SmallVector<std::pair<const ValueDecl *, const ValueDecl *>> Reaches;
  // Each pointer that a library is given, and a number that may be its length.
  SmallVector<std::pair<const ValueDecl *, const ValueDecl *>> Spans;
  SmallVector<const FieldDecl *, 0> BoundedFields;
  Links Sources; // Of local pointers.
  Links Ties;
  SmallVector<const DeclRefExpr *> ParameterUses;
  llvm::SmallPtrSet<const Expr *, 16> OnlyRead;
};

} // namespace

UsedNames namesUsedBy(const FunctionDecl *Function) { return NameWalk().run(Function); }

} // namespace sensorium
