#include "clang-plugin/focus/Effects.h"

#include "clang-plugin/focus/Places.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprConcepts.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/Builtins.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using sensorium::tags::MarkerAction;

namespace sensorium {
namespace {

bool isUnevaluated(const Stmt *S, const ASTContext &Context) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr, RequiresExpr, ConstantExpr,
             OffsetOfExpr>(S) ||
         (Call && (Call->isUnevaluatedBuiltinCall(Context) ||
                   Call->getBuiltinCallee() == Builtin::BI__builtin_assume));
}

// Such as std::move: they name their argument and do nothing.
bool isCastInDisguise(const CallExpr *Call) {
  return llvm::is_contained<unsigned>({Builtin::BImove, Builtin::BIforward, Builtin::BIaddressof,
                                       Builtin::BIas_const, Builtin::BI__builtin_expect},
                                      Call->getBuiltinCallee());
}

std::string parameterName(const FunctionDecl *Callee, unsigned Position) {
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  if (Definition)
    Callee = Definition;
  return Callee && Position < Callee->getNumParams() &&
                 Callee->getParamDecl(Position)->getIdentifier()
             ? Callee->getParamDecl(Position)->getName().str()
             : std::to_string(Position);
}

} // namespace

Span Effects::add(Stmt **Slot) { return visitSpan(Slot); }

Span Effects::addUnchanged(Stmt **Slot) {
  const llvm::SaveAndRestore Frozen(MayEdit, false);
  return visitSpan(Slot);
}

void Effects::finish() {
  // As in `*h = 1, delete h`. A `return` has no row at whose end the place could be read.
  for (const EarlyRead &Write : EarlyReads)
    if (CallCount > Write.OwnCalls || Found.Kind == abi::StatementKind::kReturn)
      edit(Edit::Kind::AfterValue, Write.Slot, MarkerAction::ReadNow, Write.Cell);
  if (!Repeats.place().empty())
    Found.SkipReason = "it may write " + Repeats.place() + " more than once";
  Found.MakesCalls = CallCount > 0;
  Found.MayChangeOthers |= Found.IsIndirect;
}

void Effects::edit(Edit::Kind How, Stmt **Slot, MarkerAction Action, abi::CellId Cell) {
  if (MayEdit)
    Builder.edit(How, Slot, Builder.marker(*Slot, Action, Cell));
}

Span Effects::visitSpan(Stmt **Slot, Access How) {
  Span Result = {.FirstRead = Found.Reads.size(), .FirstCall = Found.Calls.size()};
  visit(Slot, How);
  Result.EndRead = Found.Reads.size();
  Result.EndCall = Found.Calls.size();
  return Result;
}

void Effects::visitChildren(Stmt *S, Access How, bool IsWhole) {
  Repeats.visitChildren(S, [&](Stmt **Child) { visit(Child, How, IsWhole); });
}

void Effects::visit(Stmt **Slot, Access How, bool IsWhole) {
  Stmt *S = *Slot;
  if (!S || isUnevaluated(S, Builder.Context) || visitIfSpecial(S))
    return;
  if (isa<ParenExpr>(S))
    return visitChildren(S, How, IsWhole);
  if (const auto *Cast = dyn_cast<CastExpr>(S)) {
    if (Cast->getCastKind() == CK_LValueToRValue || Cast->getCastKind() == CK_ToVoid)
      How = Access::Load;
    else if (Cast->isGLValue() && Cast->getType().isConstQualified() && How != Access::Load)
      How = Access::Borrow;
    return visitChildren(S, How, IsWhole);
  }
  if (auto *Binary = dyn_cast<BinaryOperator>(S); Binary && Binary->isAssignmentOp())
    return visitWrite(Slot, slotOf(S, Binary->getLHS()), slotOf(S, Binary->getRHS()),
                      Binary->isCompoundAssignmentOp());
  if (auto *Unary = dyn_cast<UnaryOperator>(S); Unary && Unary->isIncrementDecrementOp())
    return visitWrite(Slot, slotOf(S, Unary->getSubExpr()), nullptr, true);
  if (auto *Operator = dyn_cast<CXXOperatorCallExpr>(S);
      Operator && (Operator->isAssignmentOp() || Operator->getOperator() == OO_PlusPlus ||
                   Operator->getOperator() == OO_MinusMinus))
    return visitWrite(Slot, slotOf(S, Operator->getArg(0)),
                      Operator->isAssignmentOp() ? slotOf(S, Operator->getArg(1)) : nullptr,
                      Operator->getOperator() != OO_Equal);
  if (isa<Expr>(S) && isPlace(cast<Expr>(S)))
    return visitPlace(Slot, How, IsWhole);
  if (auto *Call = dyn_cast<CallExpr>(S))
    return isCastInDisguise(Call) ? visitChildren(S, How, IsWhole) : visitCall(Call);
  if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
    return visitConstruction(Construction);
  if (auto *Deletion = dyn_cast<CXXDeleteExpr>(S))
    noteFreed(Deletion->getArgument());
  if (isa<CXXDeleteExpr, CXXNewExpr, CXXBindTemporaryExpr, AtomicExpr, VAArgExpr>(S)) {
    ++CallCount;
    Found.IsIndirect = true;
  }
  IsUnsettling |= isa<GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt>(S);
  visitChildren(S);
}

// Nodes of which only some children run, or none that can be followed.
bool Effects::visitIfSpecial(Stmt *S) {
  if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (Expr *&Capture : Lambda->capture_inits())
      visit(reinterpret_cast<Stmt **>(&Capture));
  } else if (auto *Await = dyn_cast<CoroutineSuspendExpr>(S)) {
    ++CallCount;
    Found.IsIndirect = true;
    visit(slotOf(S, Await->getCommonExpr()));
  } else if (auto *Return = dyn_cast<CoreturnStmt>(S)) {
    visit(slotOf(S, Return->getPromiseCall()));
  } else if (auto *Generic = dyn_cast<GenericSelectionExpr>(S)) {
    visit(slotOf(S, Generic->getResultExpr()));
  } else if (auto *Choice = dyn_cast<ChooseExpr>(S)) {
    visit(slotOf(S, Choice->getChosenSubExpr()));
  } else if (isa<AsmStmt, OMPExecutableDirective, CapturedStmt, BlockExpr, PseudoObjectExpr>(S)) {
    IsUnsettling = Found.IsIndirect = true;
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (Decl *D : Declarations->decls())
      if (auto *Variable = dyn_cast<VarDecl>(D); Variable && Variable->hasInit() &&
                                                 Variable->hasLocalStorage() &&
                                                 !Variable->isConstexpr())
        visit(Variable->getInitAddress());
  } else {
    return false;
  }
  return true;
}

void Effects::visitPlace(Stmt **Slot, Access How, bool IsWhole) {
  auto *E = cast<Expr>(*Slot);
  if (IsWhole && How != Access::Assign) {
    Place Read = spell(E, Builder.Context);
    if (!Read.IsInTemporary && (!Read.Root || Builder.isOwnText(E->getExprLoc()) ||
                                Builder.Variables.contains(Read.Root->getCanonicalDecl())))
      Found.Reads.push_back(std::move(Read.Written));
  }
  if (isa<DeclRefExpr>(E))
    return visitName(Slot, How, IsWhole);
  if (auto *Call = dyn_cast<CallExpr>(E))
    return visitCall(Call);
  auto *Subscript = dyn_cast<ArraySubscriptExpr>(E);
  for (Stmt *&Child : E->children()) {
    const bool IsIndex = Subscript && Child == Subscript->getIdx();
    visit(&Child, IsIndex ? Access::Other : How, IsIndex);
  }
}

// 0 for a variable that is not followed, such as a macro's own or a library's global.
abi::CellId Effects::variableNamedBy(DeclRefExpr *Reference) {
  ValueDecl *Named = Reference->getDecl();
  if (const abi::CellId Known = Builder.Variables.lookup(Named->getCanonicalDecl()))
    return Known;
  const auto *Variable = dyn_cast<VarDecl>(Named);
  const QualType Type = Named->getType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const bool IsGlobal =
      Variable && Variable->hasGlobalStorage() && !Variable->isStaticLocal() &&
      Variable->getStorageClass() != SC_Register && !Type.isConstant(Builder.Context) &&
      Builder.IsTraced(Builder.Context.getSourceManager().getExpansionLoc(Named->getLocation()));
  // Behind a marker a direct call would become virtual, which fails before the constructor has run.
  if ((IsGlobal && Class && Class->hasDefinition() && Class->isPolymorphic()) ||
      (!IsGlobal && !Reference->refersToEnclosingVariableOrCapture()) || Type.hasAddressSpace() ||
      Reference->isNonOdrUse() || Reference->getObjectKind() != OK_Ordinary)
    return 0;
  return Builder.addVariable(Named, spell(Reference, Builder.Context).Written,
                             abi::CellKind::kOutside);
}

void Effects::visitName(Stmt **Slot, Access How, bool IsWhole) {
  auto *Reference = cast<DeclRefExpr>(*Slot);
  const abi::CellId Id = variableNamedBy(Reference);
  if (Id == 0)
    return;
  if (How == Access::Borrow || How == Access::Other)
    Builder.Unshared.erase(Id);
  if (How == Access::Other && ArgumentDepth > 0)
    Found.Uses.push_back({Id, abi::CellUse::kHandedOver});
  // Only here is it certain that a global is defined, and that a thread_local is constructed.
  if (Builder.Body.Cells[Id].Kind == abi::CellKind::kOutside && !Reference->isNonOdrUse() &&
      !(How == Access::Assign && IsWhole)) {
    Found.MayChangeOthers = true;
    edit(Edit::Kind::PassAddress, Slot, MarkerAction::Locate, Id);
  }
}

// Such as a macro's own variable.
bool Effects::isHiddenLocal(const ValueDecl *Named) const {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
  return Variable && Variable->isLocalVarDeclOrParm() && !Variable->hasExternalStorage() &&
         !Builder.Variables.contains(Variable->getCanonicalDecl());
}

// Returns the cell that is assigned, or 0 if the write is left for a later reading to find.
abi::CellId Effects::addTarget(Stmt **Target, std::string &Written) {
  auto *E = cast<Expr>(*Target);
  const Place Where = spell(E, Builder.Context);
  auto *Name = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
  Found.IsIndirect |= Where.IsThroughPointer;
  Found.MayChangeOthers |= !Name;
  const abi::CellId Variable = Name ? variableNamedBy(Name) : 0;
  if (!Where.IsInTemporary && (Where.IsThroughPointer || !isHiddenLocal(Where.Root)))
    Repeats.noteWrite(Where.Written);
  if (Variable != 0) {
    Written = Where.Written;
    // Through a base class, the operand is not the variable's own address.
    const bool IsItself = Builder.Context.hasSameUnqualifiedType(E->getType(), Name->getType());
    if (IsItself)
      edit(Edit::Kind::PassAddress, Target, MarkerAction::Assign, Variable);
    return IsItself ? Variable : 0;
  }
  const auto *Root = dyn_cast_or_null<VarDecl>(Where.Root);
  if (Where.IsInTemporary || isHiddenLocal(Root) || !E->isLValue() ||
      E->getType().hasAddressSpace() ||
      (Root && Root->getStorageClass() == SC_Register && Root->hasGlobalStorage()) ||
      E->getType().isConstQualified())
    return 0;
  Written = Where.Written;
  if (E->IgnoreParens()->IgnoreImplicit()->isPRValue()) // A proxy, as vector<bool> hands out.
    return 0;
  // Only an assignment that names a union's member can make it the active one in a constant.
  if (Where.IsInUnion && Builder.Function->isConstexpr())
    return 0;

  Cell Added = {.Name = Where.WithHoles,
                .Type = E->getType(),
                .IndexCount = static_cast<uint8_t>(Where.Indexes.size())};
  Edit::Kind How = Edit::Kind::PassAddress;
  if (auto *Member = dyn_cast<MemberExpr>(E->IgnoreParens());
      Member && Member->getObjectKind() == OK_BitField) {
    Target = slotOf(Member, Member->getBase());
    const QualType Parent = Member->getBase()->getType();
    Added.Type = Member->isArrow() ? Parent->getPointeeType() : Parent;
    Added.BitField = Member->getMemberDecl()->getName();
    How = Member->isArrow() ? Edit::Kind::PassValue : How;
  } else if (E->getObjectKind() != OK_Ordinary) {
    return 0;
  }
  const abi::CellId Id = Builder.add(std::move(Added));
  for (Stmt **Index : Where.Indexes) {
    auto *Value = cast<Expr>(*Index);
    const abi::CellId Part = Builder.add({.Name = spell(Value, Builder.Context).Written,
                                          .Type = Value->getType(),
                                          .Kind = abi::CellKind::kIndex,
                                          .IsInWord = Value->isPRValue()});
    edit(Value->isPRValue() ? Edit::Kind::PassValue : Edit::Kind::PassAddress, Index,
         MarkerAction::ReadIndex, Part);
  }
  edit(How, Target, MarkerAction::Assign, Id);
  return Id;
}

void Effects::visitWrite(Stmt **Slot, Stmt **Target, Stmt **Source, bool AlsoReads) {
  auto *Write = cast<Expr>(*Slot);
  const unsigned CallsBefore = CallCount;
  Span Value = {.FirstRead = Found.Reads.size(), .FirstCall = Found.Calls.size()};
  auto *Operator = dyn_cast<CXXOperatorCallExpr>(Write);
  const FunctionDecl *Callee = Operator ? Operator->getDirectCallee() : nullptr;
  const std::optional<size_t> Call =
      Operator && !(Callee && Callee->isTrivial()) ? beginCall(Write, Callee) : std::nullopt;
  if (AlsoReads)
    Found.Reads.push_back(spell(cast<Expr>(*Target), Builder.Context).Written);
  if (Source && Call)
    visitArgument(Call, parameterName(Callee, isa_and_nonnull<CXXMethodDecl>(Callee) ? 0 : 1),
                  Source);
  else if (Source)
    visit(Source);
  Value.EndRead = Found.Reads.size();
  Value.EndCall = Found.Calls.size();
  visit(Target, Access::Assign);

  std::string Written;
  const abi::CellId Id = addTarget(Target, Written);
  if (!Written.empty())
    Found.Writes.emplace_back(std::move(Written), Value);
  Found.MayChangeOthers |= Id == 0;
  if (Id == 0 || !MayEdit)
    return;
  Found.Uses.push_back({Id, abi::CellUse::kAssigned});
  const Cell &Assigned = Builder.Body.Cells[Id];
  if (Operator)
    Builder.Unshared.erase(Id);
  if (!Operator && Write->getType()->isScalarType() && Write->getObjectKind() == OK_Ordinary &&
      (Assigned.Kind == abi::CellKind::kPlace || Found.Kind == abi::StatementKind::kReturn))
    EarlyReads.push_back({Slot, Id, CallCount - CallsBefore});
}

// Returns its place among the statement's calls, unless it is a macro's own business.
std::optional<size_t> Effects::beginCall(const Expr *Call, const FunctionDecl *Callee) {
  ++CallCount;
  Found.IsIndirect = true;
  if (!Builder.isOwnText(Call->getExprLoc()))
    return std::nullopt;
  Found.Calls.push_back({Callee, Builder.lineOf(Call->getExprLoc()), {}});
  return Found.Calls.size() - 1;
}

void Effects::visitArgument(std::optional<size_t> Call, std::string Name, Stmt **Slot) {
  const llvm::SaveAndRestore Inside(ArgumentDepth, ArgumentDepth + 1);
  const Span Read = visitSpan(Slot);
  if (Call)
    Found.Calls[*Call].Arguments.emplace_back(std::move(Name), Read);
}

void Effects::visitCall(CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const std::optional<size_t> Index = beginCall(Call, Callee);
  if (Callee && Callee->getMemoryFunctionKind() == Builtin::BIfree && Call->getNumArgs() == 1)
    noteFreed(Call->getArg(0));
  if (auto *Method = dyn_cast<MemberExpr>(Call->getCallee()->IgnoreParens());
      Method && isa<CXXMethodDecl>(Method->getMemberDecl()))
    visitArgument(Index, "this", slotOf(Method, Method->getBase()));
  else
    visit(slotOf(Call, Call->getCallee()));
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const unsigned Receivers =
      isa<CXXOperatorCallExpr>(Call) && Method && !Method->isExplicitObjectMemberFunction() ? 1 : 0;
  for (unsigned Position = 0; Position < Call->getNumArgs(); ++Position)
    visitArgument(Index,
                  Position < Receivers ? "this" : parameterName(Callee, Position - Receivers),
                  reinterpret_cast<Stmt **>(Call->getArgs() + Position));
  // `v[i]` and `*p` only name a place.
  if (isPlace(Call))
    return;
  if (const auto *OnObject = dyn_cast<CXXMemberCallExpr>(Call))
    noteLoan(OnObject->getImplicitObjectArgument());
  for (Expr *Argument : Call->arguments())
    noteLoan(Argument);
}

void Effects::visitConstruction(CXXConstructExpr *Construction) {
  const CXXConstructorDecl *Callee = Construction->getConstructor();
  if (Callee->isTrivial() || Construction->isElidable())
    return visitChildren(Construction, Access::Borrow);
  const std::optional<size_t> Index = beginCall(Construction, Callee);
  for (unsigned Position = 0; Position < Construction->getNumArgs(); ++Position)
    visitArgument(Index, parameterName(Callee, Position),
                  reinterpret_cast<Stmt **>(Construction->getArgs() + Position));
  for (Expr *Argument : Construction->arguments())
    noteLoan(Argument);
}

void Effects::noteLoan(Expr *Argument) {
  const QualType T = Argument->getType();
  const QualType Target = Argument->isGLValue() ? T : T->getPointeeType();
  if (Target.isNull() || Target.isConstQualified() || Target->isFunctionType())
    return;
  Expr *Lent = Argument->IgnoreParenCasts();
  if (auto *Address = dyn_cast<UnaryOperator>(Lent); Address && Address->getOpcode() == UO_AddrOf)
    Lent = Address->getSubExpr()->IgnoreParens();
  if (!isPlace(Lent) && !isa<CXXThisExpr>(Lent))
    return;
  const Place Where = spell(Lent, Builder.Context);
  if (Where.IsInTemporary ||
      (Where.Root && !Builder.Variables.contains(Where.Root->getCanonicalDecl())))
    return;
  Repeats.noteLoan(Where.Written);
  if (!llvm::is_contained(Found.Loans, Where.Written))
    Found.Loans.push_back(Where.Written);
}

// What the allocator then writes there is not this statement's doing.
void Effects::noteFreed(Expr *Pointer) {
  const auto *Name = dyn_cast<DeclRefExpr>(Pointer->IgnoreParenCasts());
  const Decl *Named = Name                                            ? Name->getDecl()
                      : isa<CXXThisExpr>(Pointer->IgnoreParenCasts()) ? Builder.Function
                                                                      : nullptr;
  if (const abi::CellId Id = Named ? Builder.Variables.lookup(Named->getCanonicalDecl()) : 0)
    Found.Uses.push_back({Id, abi::CellUse::kFreed});
}

} // namespace sensorium
