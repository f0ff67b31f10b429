#include "clang-plugin/focus/Statements.h"

#include "clang-plugin/FunctionPlans.h"
#include "clang-plugin/focus/Conditions.h"
#include "clang-plugin/focus/Effects.h"
#include "clang-plugin/focus/Places.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using sensorium::abi::StatementKind;
using sensorium::tags::MarkerAction;

namespace sensorium {
namespace {

using Markers = SmallVector<Marker, 4>;

bool leavesUninitialised(const Expr *Initialiser) {
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Initialiser);
  if (!Construction)
    return !Initialiser;
  const CXXConstructorDecl *Constructor = Construction->getConstructor();
  return Constructor->isTrivial() && Constructor->isDefaultConstructor() &&
         !Construction->requiresZeroInitialization() && !Constructor->getParent()->isEmpty();
}

bool startsUninitialised(const VarDecl *Variable) {
  return Variable->hasLocalStorage() && !Variable->isExceptionVariable() &&
         leavesUninitialised(Variable->getInit());
}

// Those that a statement runs as statements, rather than for a value.
SmallVector<const Stmt *, 2> branchesOf(const Stmt *S) {
  if (const auto *If = dyn_cast<IfStmt>(S))
    return {If->getThen(), If->getElse()};
  if (const auto *Do = dyn_cast<DoStmt>(S))
    return {Do->getBody()};
  SmallVector<const Stmt *, 2> Children;
  if (!isa<Expr, DeclStmt, ReturnStmt, CoreturnStmt>(S))
    llvm::append_range(Children, S->children());
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase>(S))
    return {isa<SwitchCase>(S) ? cast<SwitchCase>(S)->getSubStmt() : Children.back()};
  return Children;
}

class StatementWalk {
public:
  explicit StatementWalk(BodyBuilder &Builder)
      : Builder(Builder), Sources(Builder.Context.getSourceManager()) {}

  void run() {
    FunctionDecl *Function = Builder.Function;
    addThis();
    for (const auto &[Parameter, Name] : capturedParameters(Function)) {
      const abi::CellId Id = Builder.addVariable(Parameter, Name, abi::CellKind::kLocal);
      // A coroutine's body has copies of them.
      Builder.Body.Cells[Id].IsParameter = !isa<CoroutineBodyStmt>(Function->getBody());
      Builder.Body.Prologue.push_back(addressMarker(Parameter, MarkerAction::Locate, Id));
    }
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      addConstruction(Constructor);
    Stmt *Body = Function->getBody();
    if (auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Body))
      Body = Coroutine->getBody();
    walkParts(Body);

    for (const auto &[Id, Variable] : llvm::enumerate(Builder.Body.Cells))
      if (!Builder.Unshared.contains(Id))
        Variable.Flags &= ~abi::kOnlyAssigned;
    for (Statement &Found : Builder.Body.Statements)
      for (const abi::Use &Use : Found.Uses) {
        Found.AssignsShared |=
            Use.use == abi::CellUse::kAssigned && !Builder.Unshared.contains(Use.cell);
        Found.MayChangeOthers |= Found.AssignsShared;
      }
  }

private:
  // In a lambda, it is the one that was captured.
  void addThis() {
    const auto *Method = dyn_cast<CXXMethodDecl>(Builder.Function);
    if (!Method || !Method->isImplicitObjectMemberFunction())
      return;
    This = Method->getThisType();
    if (Method->getParent()->isLambda()) {
      llvm::DenseMap<const ValueDecl *, FieldDecl *> Others;
      FieldDecl *Captured = nullptr;
      Method->getParent()->getCaptureFields(Others, Captured);
      if (!Captured)
        return;
      This = Captured->getType()->isPointerType()
                 ? Captured->getType()
                 : Builder.Context.getPointerType(Captured->getType());
    }
    Builder.Scope = Builder.Variables[Method->getCanonicalDecl()] = Builder.add(
        {.Name = "this",
         .Type = This,
         .Kind = abi::CellKind::kLocal,
         .IsInWord = true,
         .IsParameter = !Method->getParent()->isLambda() && !isa<CXXConstructorDecl>(Method)});
    Builder.Body.Prologue.push_back(thisMarker(Method, MarkerAction::Locate, Builder.Scope));
  }

  // The object is read before the body runs, while it is known which members have no value yet.
  void addConstruction(CXXConstructorDecl *Constructor) {
    const abi::CellId Id = Builder.Variables.lookup(Constructor->getCanonicalDecl());
    std::string &Unset = Builder.Body.Cells[Id].UnsetFields = " ";
    for (const FieldDecl *Field : Constructor->getParent()->fields())
      if (!Constructor->isDelegatingConstructor() &&
          llvm::none_of(Constructor->inits(), [&](const CXXCtorInitializer *Initialiser) {
            return Initialiser->getAnyMember() == Field &&
                   !leavesUninitialised(Initialiser->getInit());
          }))
        Unset += Field->getNameAsString() + " ";
    Builder.Body.Prologue.push_back(Builder.marker(Constructor, MarkerAction::ReadNow, Id));
    for (CXXCtorInitializer *Initialiser : Constructor->inits())
      addInitialiser(Initialiser);
  }

  // Nothing can follow an initialiser but the next, so their rows come where the body starts.
  void addInitialiser(CXXCtorInitializer *Initialiser) {
    if (!Initialiser->isWritten() || !Initialiser->isAnyMemberInitializer())
      return;
    const FieldDecl *Field = Initialiser->getAnyMember();
    const ValueDecl *Path = Initialiser->isIndirectMemberInitializer()
                                ? static_cast<const ValueDecl *>(Initialiser->getIndirectMember())
                                : Field;
    Cell Member = {.Name = "this->" + Field->getNameAsString(), .Type = Field->getType()};
    if (Field->isBitField()) {
      Member.Type = This->getPointeeType();
      Member.BitField = Field->getName();
    } else {
      Member.Offset = Builder.Context.getFieldOffset(Path) / Builder.Context.getCharWidth();
    }
    Statement Found = begin(StatementKind::kInitialiser, Initialiser->getSourceLocation());
    Effects Walk(Builder, Found);
    Stmt *Value = Initialiser->getInit();
    const Span Read = Walk.addUnchanged(&Value);
    Found.Writes.emplace_back(Member.Name, Read);
    const abi::CellId Id = Builder.add(std::move(Member));
    Found.Uses.push_back({Id, abi::CellUse::kAssigned});
    Builder.Body.Prologue.push_back(thisMarker(Initialiser, MarkerAction::Assign, Id));
    Builder.Body.Prologue.push_back(complete(Initialiser, Walk, Found));
  }

  Marker addressMarker(ValueDecl *Variable, MarkerAction Action, abi::CellId Id) {
    Marker Result = Builder.marker(Variable, Action, Id);
    Result.AddressOf = Variable;
    return Result;
  }

  Marker thisMarker(const void *Node, MarkerAction Action, abi::CellId Id) {
    Marker Result = Builder.marker(Node, Action, Id);
    Result.This = This;
    return Result;
  }

  Statement begin(StatementKind Kind, SourceLocation Start) const {
    return {.Kind = Kind, .Line = Builder.lineOf(Start), .ScopeBefore = Builder.Scope};
  }

  Marker complete(const void *Node, Effects &Walk, Statement &Found) {
    Walk.finish();
    Found.Scope = Builder.Scope;
    Builder.Body.Statements.push_back(std::move(Found));
    return Builder.marker(Node, MarkerAction::Complete, Builder.Body.Statements.size() - 1);
  }

  // After it, the next row reads every variable again.
  Marker unsettle(const void *Node) { return Builder.marker(Node, MarkerAction::Unsettle, 0); }

  // Brings a variable into scope. Returns the markers that say where it is.
  Markers declare(VarDecl *Variable, Effects &Walk, Statement &Found) {
    if (Variable->hasExternalStorage())
      return {};
    Span Value;
    if (Variable->hasInit())
      Value = Variable->hasLocalStorage() && !Variable->isConstexpr()
                  ? Walk.add(Variable->getInitAddress())
                  : Walk.addUnchanged(Variable->getInitAddress());
    return bringIntoScope(Variable, Value, Found);
  }

  Markers bringIntoScope(VarDecl *Variable, Span Value, Statement &Found) {
    SmallVector<ValueDecl *> Names = {Variable};
    if (auto *Decomposition = dyn_cast<DecompositionDecl>(Variable))
      Names.assign(Decomposition->bindings().begin(), Decomposition->bindings().end());
    Markers Result;
    for (ValueDecl *Named : Names) {
      const auto *Binding = dyn_cast<BindingDecl>(Named);
      if (!Named->getIdentifier() || !Builder.isOwnText(Named->getLocation()) ||
          Named->getType().hasAddressSpace() ||
          (Binding && Binding->getBinding()->getObjectKind() != OK_Ordinary))
        continue;
      const abi::CellId Id =
          Builder.addVariable(Named, Named->getNameAsString(), abi::CellKind::kLocal);
      if (startsUninitialised(Variable))
        Builder.Body.Cells[Id].Flags |= abi::kNoInitialiser;
      Found.Uses.push_back({Id, abi::CellUse::kDeclared});
      Found.Writes.emplace_back(Named->getNameAsString(), Value);
      Result.push_back(addressMarker(Named, MarkerAction::Assign, Id));
    }
    return Result;
  }

  // Whether any statement in it was written outside the macro that it starts in.
  bool reachesBeyond(const Stmt *S, SourceLocation Macro) const {
    return llvm::any_of(branchesOf(S), [&](const Stmt *Inner) {
      return Inner && !isa<NullStmt>(Inner) &&
             (Sources.getExpansionLoc(Inner->getBeginLoc()) != Macro ||
              reachesBeyond(Inner, Macro));
    });
  }

  // Such as EXPECT_EQ(a, b), which would otherwise have rows for its insides and none of its own.
  bool isOneMacro(const Stmt *S) const {
    return S->getBeginLoc().isMacroID() &&
           !reachesBeyond(S, Sources.getExpansionLoc(S->getBeginLoc()));
  }

  void walk(Stmt **Slot) {
    Stmt *S = *Slot;
    // Some attributes need their statement directly beneath them, so edits go around them.
    while (auto *Attributed = dyn_cast_or_null<AttributedStmt>(S))
      S = Attributed->getSubStmt();
    if (!S || isa<NullStmt, BreakStmt, ContinueStmt, GotoStmt, IndirectGotoStmt>(S))
      return;
    if (auto *Case = dyn_cast<SwitchCase>(S))
      return walk(slotOf(S, Case->getSubStmt()));
    if (auto *Label = dyn_cast<LabelStmt>(S))
      return walk(slotOf(S, Label->getSubStmt()));
    if (auto *Declarations = dyn_cast<DeclStmt>(S))
      return S == *Slot ? addDeclarations(Slot, Declarations) : void();
    if (isa<OMPExecutableDirective, CapturedStmt>(S))
      return skip(Slot, "an OpenMP region");
    if (const auto *If = dyn_cast<IfStmt>(S); If && If->isConsteval())
      return walkBranch(S, If->isNegatedConsteval() ? If->getThen() : If->getElse());
    if (isa<Expr, ReturnStmt, CoreturnStmt, AsmStmt>(S) || isOneMacro(S))
      return addSimple(Slot, isa<ReturnStmt, CoreturnStmt>(S));
    walkParts(S);
  }

  void walkBranch(Stmt *Parent, const Stmt *Branch) {
    const llvm::SaveAndRestore Inner(Builder.Scope);
    if (Branch)
      walk(slotOf(Parent, Branch));
  }

  void walkParts(Stmt *S) {
    const llvm::SaveAndRestore Inner(Builder.Scope);
    if (auto *If = dyn_cast<IfStmt>(S)) {
      addIf(If);
    } else if (auto *While = dyn_cast<WhileStmt>(S)) {
      addLoop(S, While->getConditionVariable(), While->getCond(), While->getBody());
    } else if (auto *For = dyn_cast<ForStmt>(S)) {
      addStart(S, For->getInit());
      addLoop(S, For->getConditionVariable(), For->getCond(), For->getBody());
      addStart(S, For->getInc());
    } else if (auto *Do = dyn_cast<DoStmt>(S)) {
      walkBranch(S, Do->getBody());
      addCondition(S, nullptr, Do->getCond());
    } else if (auto *Switch = dyn_cast<SwitchStmt>(S)) {
      addStart(S, Switch->getInit());
      addCondition(S, Switch->getConditionVariable(), Switch->getCond());
      walkBranch(S, Switch->getBody());
    } else if (auto *Range = dyn_cast<CXXForRangeStmt>(S)) {
      addRangeLoop(Range);
    } else if (auto *Try = dyn_cast<CXXTryStmt>(S)) {
      walkParts(Try->getTryBlock());
      for (unsigned Index = 0; Index < Try->getNumHandlers(); ++Index)
        addHandler(Try->getHandler(Index));
    } else {
      for (Stmt *&Child : S->children())
        walk(&Child);
    }
  }

  void addStart(Stmt *Parent, const Stmt *Part) {
    if (Part)
      walk(slotOf(Parent, Part));
  }

  void addSimple(Stmt **Slot, bool IsReturn) {
    const Stmt *S = *Slot;
    Statement Found =
        begin(IsReturn ? StatementKind::kReturn : StatementKind::kStatement, S->getBeginLoc());
    Effects Walk(Builder, Found);
    Walk.add(Slot);
    const Marker Done = complete(S, Walk, Found);
    if (IsReturn && Builder.Body.Statements.back().IsIndirect)
      readAgainAfterReturn(dyn_cast<ReturnStmt>(*Slot));
    Builder.edit(IsReturn ? Edit::Kind::BeforeStatement : Edit::Kind::AfterStatement, Slot, Done);
    if (Walk.isUnsettling())
      Builder.edit(Edit::Kind::BeforeStatement, Slot, unsettle(S));
  }

  // The calls of the `return` just added may change variables. No marker can follow an object that
  // is built in its caller's place, so there the statement lists what it handed over.
  void readAgainAfterReturn(ReturnStmt *Return) {
    Statement &Found = Builder.Body.Statements.back();
    const Expr *Value = Return ? Return->getRetValue() : nullptr;
    const bool IsVoid = Value && Value->getType()->isVoidType();
    if (IsVoid || (Value && Value->isPRValue() && Value->getType()->isScalarType())) {
      Marker Made =
          Builder.marker(Value, MarkerAction::Complete, Builder.Body.Statements.size() - 1);
      Made.Outcome = true;
      return Builder.edit(IsVoid ? Edit::Kind::AfterStatement : Edit::Kind::AfterValue,
                          slotOf(Return, Value), Made);
    }
    Found.MayChange.emplace();
    if (Value && isa<DeclRefExpr>(Value->IgnoreUnlessSpelledInSource()))
      return;
    for (const abi::Use &Use : Found.Uses)
      if (const Cell &Given = Builder.Body.Cells[Use.cell];
          Use.use == abi::CellUse::kHandedOver &&
          !(Given.IsParameter && Given.Type->isReferenceType()))
        Found.MayChange->push_back(Given.Name);
  }

  void addDeclarations(Stmt **Slot, DeclStmt *Declarations) {
    Statement Found = begin(StatementKind::kStatement, Declarations->getBeginLoc());
    Effects Walk(Builder, Found);
    Markers After;
    for (Decl *D : Declarations->decls())
      if (auto *Variable = dyn_cast<VarDecl>(D))
        llvm::append_range(After, declare(Variable, Walk, Found));
    if (After.empty() && !Found.IsIndirect && Found.Uses.empty())
      return;
    After.push_back(complete(Declarations, Walk, Found));
    Builder.edit(Edit::Kind::AfterDeclaration, Slot, After);
  }

  // It has one row, which holds what it is found to have changed.
  void skip(Stmt **Slot, StringRef Reason) {
    Statement Found = begin(StatementKind::kSkipped, (*Slot)->getBeginLoc());
    Found.SkipReason = Reason;
    Found.IsIndirect = true;
    Effects Walk(Builder, Found);
    const Marker Done = complete(*Slot, Walk, Found);
    Builder.Body.Statements.back().MakesCalls = true;
    Builder.edit(Edit::Kind::AfterStatement, Slot, {unsettle(*Slot), Done});
  }

  // A constant condition must stay one, since the branch that it rules out may not link. Its
  // markers are returned instead, with the outcome, for the branch that is taken.
  std::pair<Markers, bool> addCondition(Stmt *Parent, VarDecl *Variable, const Expr *Condition) {
    Stmt **Slot = slotOf(Parent, Condition);
    const bool IsSwitch = isa<SwitchStmt>(Parent);
    Statement Found = begin(StatementKind::kCondition,
                            Variable ? Variable->getBeginLoc() : Condition->getBeginLoc());
    Found.HasOutcome = !IsSwitch;
    Found.Text =
        textOf(Variable ? Variable->getSourceRange() : Condition->getSourceRange(), Builder);
    Effects Walk(Builder, Found);
    Markers Before = Variable ? declare(Variable, Walk, Found) : Markers();
    bool Outcome = false;
    if (Condition->EvaluateAsBooleanCondition(Outcome, Builder.Context) &&
        !Condition->HasSideEffects(Builder.Context, /*IncludePossibleEffects=*/false)) {
      Walk.addUnchanged(Slot);
      Before.push_back(complete(Condition, Walk, Found));
      Before.back().Outcome = Outcome;
      return {Before, Outcome};
    }
    Walk.add(Slot);
    const Marker Done = complete(Condition, Walk, Found);
    if (!Variable)
      addOperands(Slot, Builder);
    Builder.edit(IsSwitch ? Edit::Kind::AfterValue : Edit::Kind::PassTruth, Slot, Done);
    Builder.edit(Edit::Kind::BeforeValue, Slot, Before);
    return {};
  }

  void addIf(IfStmt *If) {
    addStart(If, If->getInit());
    if (If->isConstexpr())
      return walkBranch(If, If->getNondiscardedCase(Builder.Context).value_or(nullptr));
    const auto [Constant, Outcome] = addCondition(If, If->getConditionVariable(), If->getCond());
    walkBranch(If, If->getThen());
    walkBranch(If, If->getElse());
    if (const Stmt *Taken = Outcome ? If->getThen() : If->getElse())
      Builder.edit(Edit::Kind::BeforeStatement, slotOf(If, Taken), Constant);
  }

  void addLoop(Stmt *Loop, VarDecl *Variable, const Expr *Condition, const Stmt *Body) {
    const auto [Constant, Outcome] =
        Condition ? addCondition(Loop, Variable, Condition) : std::pair<Markers, bool>();
    walkBranch(Loop, Body);
    if (Outcome)
      Builder.edit(Edit::Kind::BeforeStatement, slotOf(Loop, Body), Constant);
  }

  void addRangeLoop(CXXForRangeStmt *Range) {
    addStart(Range, Range->getInit());
    Statement Found = begin(StatementKind::kBinding, Range->getForLoc());
    Effects Walk(Builder, Found);
    const Span Elements =
        Walk.add(cast<VarDecl>(Range->getRangeStmt()->getSingleDecl())->getInitAddress());
    Found.MayChangeOthers = true;
    Markers Before = bringIntoScope(Range->getLoopVariable(), Elements, Found);
    Before.push_back(complete(Range, Walk, Found));
    walkBranch(Range, Range->getBody());
    Builder.edit(Edit::Kind::BeforeStatement, slotOf(Range, Range->getBody()), Before);
  }

  // The statement that threw may have written something first.
  void addHandler(CXXCatchStmt *Catch) {
    const llvm::SaveAndRestore Inner(Builder.Scope);
    Markers Before = {unsettle(Catch)};
    if (VarDecl *Exception = Catch->getExceptionDecl(); Exception && Exception->getIdentifier()) {
      Statement Found = begin(StatementKind::kBinding, Catch->getCatchLoc());
      Effects Walk(Builder, Found);
      llvm::append_range(Before, bringIntoScope(Exception, {}, Found));
      Before.push_back(complete(Catch, Walk, Found));
    }
    walkParts(Catch->getHandlerBlock());
    Builder.edit(Edit::Kind::BeforeStatement, slotOf(Catch, Catch->getHandlerBlock()), Before);
  }

  BodyBuilder &Builder;
  const SourceManager &Sources;
  QualType This;
};

} // namespace

FocusedBody findStatements(FunctionDecl *Function, MarkerKeys &Keys, IsTracedFn IsTraced) {
  BodyBuilder Builder{Function, Function->getASTContext(), Keys, IsTraced};
  StatementWalk(Builder).run();
  return std::move(Builder.Body);
}

} // namespace sensorium
