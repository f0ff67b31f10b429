// One walk over the body in the order of evaluation, which does not tell one branch from another.
// An expression has a target if it points into, or is a place inside, what a parameter points at; a
// local pointer takes the target of what it is given. A place is read wherever it is met, except as
// the left side of an assignment, under `&`, or as an argument, where the callee will decide.
#include "clang-plugin/PointerUses.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace sensorium {
namespace {

constexpr unsigned DeepestUse = 200;

struct UseTarget {
  enum Offset : char { Start, Fixed, Running };

  explicit operator bool() const { return Parameter != nullptr; }

  const ParmVarDecl *Parameter = nullptr;
  const FieldDecl *Field = nullptr;
  Offset At = Start;
};

const VarDecl *variableOf(const Expr *E) {
  const auto *Reference = dyn_cast<DeclRefExpr>(E->IgnoreParenCasts());
  return Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
}

// A call of a method of std::array or std::span, which stand for plain arrays here.
struct ArrayCall {
  explicit ArrayCall(const Expr *E) {
    const auto *Call = dyn_cast<CallExpr>(E);
    const auto *Method = Call ? dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee()) : nullptr;
    if (!Method || !Method->getParent()->isInStdNamespace() ||
        !llvm::is_contained({"array", "span"}, Method->getParent()->getName()))
      return;
    if (const auto *Named = dyn_cast<CXXMemberCallExpr>(Call); Named && Method->getIdentifier()) {
      Array = Named->getImplicitObjectArgument();
      Name = Method->getName();
    } else if (isa<CXXOperatorCallExpr>(Call) && Method->getOverloadedOperator() == OO_Subscript) {
      Array = Call->getArg(0);
      Index = Call->getArg(1);
    }
  }

  const Expr *Array = nullptr;
  const Expr *Index = nullptr;
  StringRef Name;
};

class PointerWalk {
public:
  explicit PointerWalk(const FunctionDecl *Function)
      : Function(Function), Context(Function->getASTContext()), Uses(Function->getNumParams()) {
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (!targetOf(Parameter->getType()).isNull())
        Targets[Parameter] = {Parameter};
  }

  std::vector<PointerUse> run() && {
    if (Targets.empty())
      return {};
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Initialiser : Constructor->inits())
        visitStored(Initialiser->getInit());
    visit(Function->getBody());
    return std::move(Uses);
  }

private:
  PointerUse &useOf(const UseTarget &Target) {
    return Uses[Target.Parameter->getFunctionScopeIndex()];
  }

  const ParmVarDecl *ownParameter(const Expr *E) const {
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(variableOf(E));
    return Parameter && llvm::is_contained(Function->parameters(), Parameter) ? Parameter : nullptr;
  }

  std::optional<uint64_t> constantOf(const Expr *E) const {
    if (E->isValueDependent() || !E->getType()->isIntegralOrEnumerationType())
      return std::nullopt;
    const std::optional<llvm::APSInt> Value = E->getIntegerConstantExpr(Context);
    return Value ? std::optional(Value->getLimitedValue()) : std::nullopt;
  }

  // Without a constant that is added, taken off or multiplied, as in `n - 1` or `n * sizeof *p`.
  const Expr *withoutConstant(const Expr *E) const {
    const auto *Sum = dyn_cast<BinaryOperator>(E->IgnoreParenCasts());
    if (!Sum || !(Sum->isAdditiveOp() || Sum->getOpcode() == BO_Mul))
      return E;
    const auto IsScale = [&](const Expr *Operand) {
      return Sum->isAdditiveOp() ? constantOf(Operand).has_value()
                                 : isa<UnaryExprOrTypeTraitExpr>(Operand->IgnoreParenCasts());
    };
    return IsScale(Sum->getRHS()) ? Sum->getLHS() : IsScale(Sum->getLHS()) ? Sum->getRHS() : E;
  }

  UseTarget movedBy(UseTarget Target, const Expr *Index) const {
    if (!Target)
      return Target;
    const std::optional<uint64_t> Constant = constantOf(Index);
    if (Constant != 0 && Target.At != UseTarget::Running)
      Target.At =
          Constant || ownParameter(withoutConstant(Index)) ? UseTarget::Fixed : UseTarget::Running;
    return Target;
  }

  UseTarget pointee(const Expr *E) const {
    E = E->IgnoreParenCasts();
    if (E->getType()->isArrayType())
      return place(E);
    if (!E->getType()->isPointerType())
      return {};
    if (const ArrayCall Call(E); Call.Name == "data" || Call.Name == "begin")
      return place(Call.Array);
    if (const VarDecl *Variable = variableOf(E))
      return Variable->getType()->isPointerType() ? Targets.lookup(Variable) : UseTarget{};
    if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
      if (Unary->getOpcode() == UO_AddrOf)
        return place(Unary->getSubExpr());
      return Unary->isIncrementDecrementOp() ? pointee(Unary->getSubExpr()) : UseTarget{};
    }
    const auto *Sum = dyn_cast<BinaryOperator>(E);
    return Sum && Sum->isAdditiveOp() ? movedBy(pointee(Sum->getLHS()), Sum->getRHS())
                                      : UseTarget{};
  }

  UseTarget place(const Expr *E) const {
    E = E->IgnoreParenNoopCasts(Context);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(E))
      return Reference->getDecl()->getType()->isPointerType()
                 ? UseTarget{}
                 : Targets.lookup(dyn_cast<VarDecl>(Reference->getDecl()));
    if (const ArrayCall Call(E); Call.Index)
      return movedBy(place(Call.Array), Call.Index);
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_Deref ? pointee(Unary->getSubExpr()) : UseTarget{};
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return movedBy(pointee(Element->getBase()), Element->getIdx());
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (!Member)
      return {};
    UseTarget Target = Member->isArrow() ? pointee(Member->getBase()) : place(Member->getBase());
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (Target.Field || Target.At != UseTarget::Start)
      Target.At = UseTarget::Fixed;
    else
      Target.Field = Field;
    return Target;
  }

  PointerAccess &note(const UseTarget &Target, PointerAccess::Kind How) {
    return useOf(Target).Accesses.emplace_back(
        PointerAccess{How, Target.Field, Target.At == UseTarget::Start, isCertain()});
  }
  bool isCertain() const { return Branches == 0 && !MayHaveLeft; }

  void noteIndex(const Expr *Pointer, const Expr *Index, bool IsElement) {
    const UseTarget Target = pointee(Pointer);
    if (!Target || Target.Field)
      return;
    PointerUse &Use = useOf(Target);
    const std::optional<uint64_t> Constant = constantOf(Index);
    Use.IsWalked |= Constant != 0;
    if (Target.At != UseTarget::Start)
      return;
    const ParmVarDecl *Exact = ownParameter(Index);
    const Expr *Bound = LoopBounds.lookup(variableOf(withoutConstant(Index)));
    const auto Count = Bound ? constantOf(Bound) : std::nullopt;
    if (Constant && isCertain())
      Use.Reached = std::max(Use.Reached, *Constant + 1);
    else if (Count && !MayHaveLeft && Branches == 1)
      Use.Reached = std::max(Use.Reached, *Count);
    const ParmVarDecl *Limit = ownParameter(withoutConstant(Bound ? Bound : Index));
    if (Exact && IsElement)
      Use.Indexes.insert(Exact);
    else if (Limit)
      Use.Limits.insert(Limit);
    if (Limit && Bound)
      Use.LoopLimits.insert(Limit);
  }

  // Visits what is evaluated on the way to a target. `IsElement` is false where it may be an end.
  void visitPath(const Expr *E, bool IsElement) {
    E = E->IgnoreParenCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      noteIndex(Element->getBase(), Element->getIdx(), IsElement);
      visitPath(Element->getBase(), IsElement);
      visit(Element->getIdx());
    } else if (const auto *Sum = dyn_cast<BinaryOperator>(E)) {
      noteIndex(Sum->getLHS(), Sum->getRHS(), IsElement);
      visitPath(Sum->getLHS(), IsElement);
      visit(Sum->getRHS());
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
      if (Unary->isIncrementDecrementOp())
        noteStep(Unary->getSubExpr());
      visitPath(Unary->getSubExpr(), IsElement);
    } else if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      visitPath(Member->getBase(), IsElement);
    } else if (const ArrayCall Call(E); Call.Array) {
      visitPath(Call.Array, IsElement);
      visit(Call.Index);
    }
  }

  void noteStep(const Expr *Pointer) {
    const UseTarget Target = pointee(Pointer);
    if (!Target || Target.Field)
      return;
    useOf(Target).IsWalked = true;
    if (CountedDown)
      useOf(Target).Limits.insert(CountedDown);
  }

  void visitStored(const Expr *Value) {
    visit(Value);
    if (const UseTarget Target = pointee(Value))
      note(Target, PointerAccess::Edit).IsAtStart = false;
  }

  void visitGiven(const VarDecl *Variable, const Expr *Value) {
    const bool IsReference = Variable->getType()->isReferenceType();
    const UseTarget Target = IsReference ? place(Value) : pointee(Value);
    if (!Target || !Variable->hasLocalStorage())
      return visitStored(Value);
    visitPath(Value, isa<ParmVarDecl>(Variable));
    if (IsReference || Variable->getType()->isPointerType())
      Targets.try_emplace(Variable, Target);
  }

  void visitAssignment(const Expr *Left, const Expr *Right) {
    const UseTarget Target = place(Left);
    if (const VarDecl *Variable = variableOf(Left); !Target && Variable)
      return visitGiven(Variable, Right);
    visitStored(Right);
    if (!Target)
      return visit(Left);
    const std::optional<uint64_t> Constant = constantOf(Right);
    // `text[length] = 0` takes no length for an index.
    visitPath(Left, Constant != 0 || !Left->getType()->isAnyCharacterType());
    // As in `s[0] = 'J'`.
    const bool IsOneLetter = Target.At == UseTarget::Start && Left->getType()->isCharType() &&
                             isa<CharacterLiteral>(Right->IgnoreParenCasts()) && Constant != 0 &&
                             !useOf(Target).IsWalked;
    const bool IsOnePlace =
        Target.Field ? Target.At != UseTarget::Start : Target.At == UseTarget::Fixed || IsOneLetter;
    note(Target, IsOnePlace ? PointerAccess::Edit : PointerAccess::Write).StoresZero =
        Constant == 0;
  }

  void visitCall(const FunctionDecl *Callee, ArrayRef<const Expr *> Arguments) {
    SmallVector<std::pair<UseTarget, unsigned>, 4> Passed;
    for (const auto &[Position, Argument] : llvm::enumerate(Arguments)) {
      const UseTarget Place = Argument->isGLValue() ? place(Argument) : UseTarget{};
      const UseTarget Target = Place ? Place : pointee(Argument);
      Target ? visitPath(Argument, false) : visit(Argument);
      if (Target)
        Passed.emplace_back(Target, Position);
    }
    // What a call reads comes before what it writes, as in memmove(p, p + 1, n).
    for (const bool AsConst : {true, false})
      for (const auto &[Target, Position] : Passed)
        if (isPassedAsConst(Arguments[Position]) == AsConst)
          notePass(Target, Callee, Arguments, Position);
  }

  static bool isPassedAsConst(const Expr *Argument) {
    const QualType T = Argument->getType();
    return (T->isPointerType() ? T->getPointeeType() : T).isConstQualified();
  }

  void notePass(const UseTarget &Target, const FunctionDecl *Callee,
                ArrayRef<const Expr *> Arguments, unsigned Position) {
    PointerAccess &Access = note(Target, PointerAccess::Pass);
    Access.Callee = Callee;
    Access.Position = Position;
    Access.IsAsConst = isPassedAsConst(Arguments[Position]);
    for (const Expr *Argument : Arguments) {
      Access.Arguments.push_back(
          {ownParameter(withoutConstant(Argument)), constantOf(Argument).value_or(0)});
      if (const auto *Format = dyn_cast<StringLiteral>(Argument->IgnoreParenCasts()))
        Access.HasPrecision |= Format->getBytes().contains(".*s");
    }
  }

  void visitCall(const CallExpr *Call) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getDirectCallee());
    ArrayRef<const Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
    if (Method && isa<CXXOperatorCallExpr>(Call) && !Method->isExplicitObjectMemberFunction()) {
      if (Method->isTrivial() && Arguments.size() == 2)
        return visitAssignment(Arguments[0], Arguments[1]);
      visit(Arguments.front());
      Arguments = Arguments.drop_front();
    }
    visit(Call->getCallee());
    visitCall(Call->getDirectCallee(), Arguments);
  }

  void noteComparison(const BinaryOperator *Comparison) {
    for (const auto &[One, Other] : {std::pair(Comparison->getLHS(), Comparison->getRHS()),
                                     std::pair(Comparison->getRHS(), Comparison->getLHS())}) {
      const UseTarget Target = pointee(One);
      const ParmVarDecl *End = ownParameter(Other);
      // `p <= last` takes the last one in.
      const bool TakesEndIn =
          InLoopCondition && End && End->getName().contains("last") &&
          (Comparison->getOpcode() == BO_LE || Comparison->getOpcode() == BO_GE);
      if (!Target || Target.Field || !End || TakesEndIn)
        continue;
      useOf(Target).Ends.insert(End);
      useOf(Target).IsWalked |= Comparison->getOpcode() == BO_Sub;
    }
  }

  // Returns a number that the loop counts down, if it is a parameter.
  const ParmVarDecl *noteLoopCondition(const Expr *Condition) {
    Condition = Condition->IgnoreParenCasts();
    if (const UseTarget Target = place(Condition); Target && !Target.Field)
      useOf(Target).IsTestedForNul = true;
    if (const auto *Unary = dyn_cast<UnaryOperator>(Condition); Unary && Unary->isDecrementOp())
      return ownParameter(Unary->getSubExpr());
    const auto *Binary = dyn_cast<BinaryOperator>(Condition);
    if (!Binary)
      return ownParameter(Condition);
    if (Binary->isLogicalOp()) {
      const ParmVarDecl *Left = noteLoopCondition(Binary->getLHS());
      const ParmVarDecl *Right = noteLoopCondition(Binary->getRHS());
      return Left ? Left : Right;
    }
    if (Binary->isAssignmentOp() || constantOf(Binary->getRHS()) == 0)
      return noteLoopCondition(Binary->isAssignmentOp() ? Binary->getRHS() : Binary->getLHS());
    if (const VarDecl *Counter = variableOf(withoutConstant(Binary->getLHS()));
        Counter && (Binary->getOpcode() == BO_LT || Binary->getOpcode() == BO_NE))
      LoopBounds[Counter] = Binary->getRHS();
    return nullptr;
  }

  void visitLoop(const Stmt *First, const Expr *Condition, const Stmt *Body, const Stmt *Step) {
    visit(First);
    const llvm::SaveAndRestore Counting(CountedDown,
                                        Condition ? noteLoopCondition(Condition) : nullptr);
    {
      const llvm::SaveAndRestore Inside(InLoopCondition, true);
      visit(Condition);
    }
    const llvm::SaveAndRestore Branch(Branches, Branches + 1);
    visit(Body);
    visit(Step);
  }

  // False if it is none of those that the walk treats specially.
  bool visitExpression(const Expr *E) {
    const auto *Binary = dyn_cast<BinaryOperator>(E);
    const auto *Construction = dyn_cast<CXXConstructExpr>(E);
    if (isa<UnaryExprOrTypeTraitExpr>(E) || ArrayCall(E).Name == "size")
      return true;
    if (const UseTarget Target = isa<CastExpr, ParenExpr>(E) ? UseTarget{} : place(E);
        Target && !E->getType()->isArrayType()) {
      visitPath(E, true);
      note(Target, PointerAccess::Read);
    } else if (!isa<CastExpr, ParenExpr>(E) && pointee(E)) {
      visitPath(E, InReturn);
    } else if (Binary && Binary->getOpcode() == BO_Assign) {
      visitAssignment(Binary->getLHS(), Binary->getRHS());
    } else if (const auto *Call = dyn_cast<CallExpr>(E)) {
      visitCall(Call);
    } else if (Construction) {
      visitCall(Construction->getConstructor(),
                {Construction->getArgs(), Construction->getNumArgs()});
    } else if (const auto *List = dyn_cast<InitListExpr>(E)) {
      for (const Expr *Value : List->inits())
        if (Value)
          visitStored(Value);
    } else {
      if (Binary && Binary->isCompoundAssignmentOp())
        noteStep(Binary->getLHS());
      else if (Binary && (Binary->isComparisonOp() || Binary->getOpcode() == BO_Sub))
        noteComparison(Binary);
      return false;
    }
    return true;
  }

  bool visitStatement(const Stmt *S) {
    if (const auto *For = dyn_cast<ForStmt>(S)) {
      visitLoop(For->getInit(), For->getCond(), For->getBody(), For->getInc());
    } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
      visitLoop(While->getConditionVariableDeclStmt(), While->getCond(), While->getBody(), nullptr);
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D); Variable && Variable->getInit())
          visitGiven(Variable, Variable->getInit());
    } else {
      return false;
    }
    return true;
  }

  void visit(const Stmt *S) {
    if (!S)
      return;
    if (Depth == DeepestUse) {
      for (PointerUse &Use : Uses)
        Use.Accesses.emplace_back();
      return;
    }
    const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    const llvm::SaveAndRestore Returning(
        InReturn, isa<ReturnStmt>(S) || (InReturn && isa<CastExpr, ParenExpr, BinaryOperator>(S)));
    if (const auto *E = dyn_cast<Expr>(S); E ? visitExpression(E) : visitStatement(S))
      return;
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    const bool Chooses = isa<IfStmt, SwitchStmt, AbstractConditionalOperator, CXXForRangeStmt,
                             CXXTryStmt, LambdaExpr>(S) ||
                         (Binary && Binary->isLogicalOp());
    const unsigned Outside = Branches;
    for (const Stmt *Child : S->children()) {
      visit(Child);
      if (Chooses && Child)
        Branches = Outside + 1;
    }
    Branches = Outside;
    MayHaveLeft |= isa<ReturnStmt, GotoStmt>(S);
  }

  const FunctionDecl *Function;
  ASTContext &Context;
  std::vector<PointerUse> Uses;
  llvm::DenseMap<const VarDecl *, UseTarget> Targets;
  llvm::DenseMap<const VarDecl *, const Expr *> LoopBounds; // By counter.
  const ParmVarDecl *CountedDown = nullptr;
  unsigned Depth = 0;
  unsigned Branches = 0;
  bool MayHaveLeft = false;
  bool InLoopCondition = false;
  bool InReturn = false; // `return s + n` takes n for an index.
};

} // namespace

QualType targetOf(QualType T) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(T->getAsRecordDecl());
  if (Class && Class->isInStdNamespace() && Class->getName() == "span")
    return Class->getTemplateArgs()[0].getAsType();
  return T->isPointerType() || T->isReferenceType() ? T->getPointeeType() : QualType();
}

std::vector<PointerUse> findPointerUses(const FunctionDecl *Function) {
  return PointerWalk(Function).run();
}

} // namespace sensorium
