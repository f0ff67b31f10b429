#include "clang-plugin/focus/Rewriter.h"

#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/focus/Places.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace sensorium {

Rewriter::Rewriter(ASTContext &Context)
    : Context(Context), Address(Context.getPointerType(Context.getCVRQualifiedType(
                            Context.VoidTy, Qualifiers::Const | Qualifiers::Volatile))) {
  const bool IsCPlusPlus = Context.getLangOpts().CPlusPlus;
  const QualType Types[] = {Context.UnsignedIntTy, Address, Context.UnsignedLongLongTy};
  const QualType Type = Context.getFunctionType(Context.VoidTy, Types, {});
  MarkerFunction = FunctionDecl::Create(
      Context, Context.getTranslationUnitDecl(), {}, SourceLocation(),
      &Context.Idents.get(tags::MarkerFunction), Type, Context.getTrivialTypeSourceInfo(Type),
      SC_Extern, false, false, true,
      IsCPlusPlus ? ConstexprSpecKind::Constexpr : ConstexprSpecKind::Unspecified);
  SmallVector<ParmVarDecl *> Parameters;
  for (const QualType Parameter : Types) {
    Parameters.push_back(ParmVarDecl::Create(Context, MarkerFunction, {}, {}, nullptr, Parameter,
                                             nullptr, SC_None, nullptr));
    Parameters.back()->setScopeInfo(0, Parameters.size() - 1);
  }
  MarkerFunction->setParams(Parameters);
  MarkerFunction->addAttr(symbolName(Context, tags::MarkerFunction));
  MarkerFunction->addAttr(NoThrowAttr::CreateImplicit(Context));
  MarkerFunction->addAttr(NoDebugAttr::CreateImplicit(Context));
  if (IsCPlusPlus)
    MarkerFunction->setBody(CompoundStmt::Create(Context, {}, {}, {}, {}));
}

void Rewriter::rewrite(FunctionDecl *Function, const FocusedBody &Body) {
  for (const Edit &Change : Body.Edits)
    if (Applied.insert({Change.Slot, Change.Markers.front().Key}).second)
      apply(Function, Change);
  if (Body.Prologue.empty())
    return;

  // The function's own block may be shared too, so it gets a new one.
  Stmt *Holder = nullptr;
  Stmt *Block = Function->getBody();
  if (auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Block))
    Holder = std::exchange(Block, Coroutine->getBody());
  auto *Try = dyn_cast<CXXTryStmt>(Block);
  if (Try)
    Block = Try->getTryBlock();
  SmallVector<Stmt *> Statements = {calls(Body.Prologue, Block->getBeginLoc())};
  llvm::append_range(Statements, Block->children());
  Stmt *Replacement = block(Statements, Block);
  if (Try) {
    const SmallVector<Stmt *> Handlers(llvm::drop_begin(Try->children()));
    Replacement =
        CXXTryStmt::Create(Context, Try->getTryLoc(), cast<CompoundStmt>(Replacement), Handlers);
  }
  if (Holder)
    *slotOf(Holder, Block) = Replacement;
  else
    Function->setBody(Replacement);
}

void Rewriter::apply(FunctionDecl *Function, const Edit &Change) {
  Stmt *&Slot = *Change.Slot;
  const SourceLocation At = Slot->getBeginLoc();
  auto *Value = dyn_cast<Expr>(Slot);
  switch (Change.How) {
  case Edit::Kind::BeforeValue:
    Slot = comma(calls(Change.Markers, At), Value);
    return;
  case Edit::Kind::BeforeStatement:
    Slot = Value ? static_cast<Stmt *>(comma(calls(Change.Markers, At), Value))
                 : block({calls(Change.Markers, At), Slot}, Slot);
    return;
  case Edit::Kind::AfterStatement:
    Slot = Value ? static_cast<Stmt *>(comma(Value, calls(Change.Markers, At)))
                 : block({Slot, calls(Change.Markers, At)}, Slot);
    return;
  case Edit::Kind::AfterDeclaration: {
    // One more declarator is the only thing that can follow a declaration wherever it stands.
    auto *Carrier = VarDecl::Create(Context, Function, At, At, nullptr, Context.BoolTy,
                                    Context.getTrivialTypeSourceInfo(Context.BoolTy), SC_None);
    Carrier->setImplicit();
    Carrier->addAttr(NoDebugAttr::CreateImplicit(Context));
    Carrier->setInit(comma(calls(Change.Markers, At),
                           CXXBoolLiteralExpr::Create(Context, false, Context.BoolTy, At)));
    auto *Declarations = cast<DeclStmt>(Slot);
    SmallVector<Decl *> Group(Declarations->decls());
    Group.push_back(Carrier);
    Declarations->setDeclGroup(DeclGroupRef::Create(Context, Group.data(), Group.size()));
    return;
  }
  default:
    Slot = withValueKept(Value, Change);
  }
}

// Evaluates `Value` once, runs the marker, and stands for the same object or value. An identity
// function would lose the alignment of a packed member.
Expr *Rewriter::withValueKept(Expr *Value, const Edit &Change) {
  const SourceLocation At = Value->getExprLoc();
  auto *Kept = new (Context)
      OpaqueValueExpr(At, Value->getType(), Value->getValueKind(), Value->getObjectKind(), Value);
  Expr *Given = Change.How == Edit::Kind::PassAddress ? addressOf(Kept)
                : Change.How == Edit::Kind::PassValue ? Kept
                : Change.How == Edit::Kind::PassTruth ? truthOf(Kept)
                                                      : nullptr;
  Expr *Steps[] = {Kept, call(Change.Markers.front(), At, Given),
                   new (Context) ParenExpr(At, At, Kept)};
  return PseudoObjectExpr::Create(Context, Value, Steps, 2);
}

Expr *Rewriter::call(const Marker &Which, SourceLocation At, Expr *Given) {
  const auto number = [&](uint64_t Value, QualType Type) {
    return IntegerLiteral::Create(Context, llvm::APInt(Context.getIntWidth(Type), Value), Type, At);
  };
  if (Which.AddressOf)
    Given =
        addressOf(DeclRefExpr::Create(Context, {}, {}, Which.AddressOf, false, At,
                                      Which.AddressOf->getType().getNonReferenceType(), VK_LValue));
  else if (!Which.This.isNull())
    Given = CXXThisExpr::Create(Context, At, Which.This, /*IsImplicit=*/true);
  const bool IsPointer = Given && Given->getType()->isPointerType();
  const QualType Word = Context.UnsignedLongLongTy;
  Expr *Arguments[] = {number(Which.Key, Context.UnsignedIntTy),
                       IsPointer ? convert(Given, Address, CK_BitCast)
                                 : convert(number(0, Context.IntTy), Address, CK_NullToPointer),
                       Given && !IsPointer ? convert(Given, Word, CK_IntegralCast)
                                           : number(Which.Outcome, Word)};
  const QualType Type = MarkerFunction->getType();
  Expr *Callee =
      convert(DeclRefExpr::Create(Context, {}, {}, MarkerFunction, false, At, Type, VK_LValue),
              Context.getPointerType(Type), CK_FunctionToPointerDecay);
  return CallExpr::Create(Context, Callee, Arguments, Context.VoidTy, VK_PRValue, At, {});
}

Expr *Rewriter::calls(ArrayRef<Marker> Markers, SourceLocation At) {
  Expr *All = call(Markers.front(), At);
  for (const Marker &Next : Markers.drop_front())
    All = comma(All, call(Next, At));
  return All;
}

Expr *Rewriter::convert(Expr *Value, QualType To, CastKind Kind) {
  return ImplicitCastExpr::Create(Context, To, Kind, Value, nullptr, VK_PRValue, {});
}

Expr *Rewriter::addressOf(Expr *Object) {
  return UnaryOperator::Create(Context, Object, UO_AddrOf,
                               Context.getPointerType(Object->getType()), VK_PRValue, OK_Ordinary,
                               Object->getExprLoc(), false, {});
}

// In C a condition is any scalar.
Expr *Rewriter::truthOf(Expr *Value) {
  const QualType Type = Value->getType();
  return convert(Value, Context.BoolTy,
                 Type->isIntegralOrEnumerationType() ? CK_IntegralToBoolean
                 : Type->isRealFloatingType()        ? CK_FloatingToBoolean
                 : Type->isComplexType()             ? CK_FloatingComplexToBoolean
                 : Type->isAnyComplexType()          ? CK_IntegralComplexToBoolean
                                                     : CK_PointerToBoolean);
}

Expr *Rewriter::comma(Expr *First, Expr *Second) {
  return BinaryOperator::Create(Context, First, Second, BO_Comma, Second->getType(),
                                Second->getValueKind(), Second->getObjectKind(),
                                First->getBeginLoc(), {});
}

CompoundStmt *Rewriter::block(ArrayRef<Stmt *> Statements, const Stmt *Like) {
  const auto *Old = dyn_cast<CompoundStmt>(Like);
  return CompoundStmt::Create(Context, Statements,
                              Old && Old->hasStoredFPFeatures() ? Old->getStoredFPFeatures()
                                                                : FPOptionsOverride(),
                              Like->getBeginLoc(), Like->getEndLoc());
}

} // namespace sensorium
