#include "clang-plugin/BodyMarks.h"

#include "rt/abi/spool.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using sensorium::abi::Handler;

namespace sensorium {
namespace {

bool isOwnStatement(const Stmt *S, const Stmt *Parent) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Parent))
    return S == If->getThen() || S == If->getElse();
  if (const auto *For = dyn_cast_or_null<ForStmt>(Parent))
    return S == For->getBody();
  if (const auto *Range = dyn_cast_or_null<CXXForRangeStmt>(Parent))
    return S == Range->getBody();
  if (const auto *While = dyn_cast_or_null<WhileStmt>(Parent))
    return S == While->getBody();
  if (const auto *Case = dyn_cast_or_null<SwitchCase>(Parent))
    return S == Case->getSubStmt();
  return isa_and_nonnull<CompoundStmt, LabelStmt>(Parent);
}

// The variable of which `Value` is no more than a reading, as `e` is of `std::string(e.what())`.
const Decl *sourceOfReading(const Expr *Value) {
  for (;;) {
    Value = Value->IgnoreImplicit()->IgnoreParens();
    const auto *Call = dyn_cast<CXXMemberCallExpr>(Value);
    const auto *Copy = dyn_cast<CXXConstructExpr>(Value);
    if (const auto *Cast = dyn_cast<CastExpr>(Value))
      Value = Cast->getSubExpr();
    else if (const auto *Member = dyn_cast<MemberExpr>(Value))
      Value = Member->getBase();
    else if (Call && Call->getNumArgs() == 0 && !Call->getType()->isVoidType())
      Value = Call->getImplicitObjectArgument();
    else if (Copy && Copy->getNumArgs() > 0 &&
             Copy->getConstructor()->getParent()->isInStdNamespace())
      Value = Copy->getArg(0);
    else
      return isa<DeclRefExpr>(Value) ? cast<DeclRefExpr>(Value)->getDecl() : nullptr;
  }
}

// A handler that writes `++failures` or prints "FAILED" reports the exception without naming it.
bool speaksOfFailure(const Stmt *S, const VarDecl *Exception) {
  std::string Words;
  if (const auto *Text = dyn_cast<StringLiteral>(S))
    Words = Text->getBytes().lower();
  else if (const auto *Member = dyn_cast<MemberExpr>(S))
    Words = StringRef(Member->getMemberDecl()->getNameAsString()).lower();
  else if (const auto *Name = dyn_cast<DeclRefExpr>(S); Name && Name->getDecl() != Exception)
    Words = StringRef(Name->getDecl()->getNameAsString()).lower();
  return llvm::any_of(
      std::array{"fail", "error", "problem", "diagnos", "not ok", "threw", "unexpected"},
      [&](StringRef Word) { return StringRef(Words).contains(Word); });
}

// Each mention of a variable is dropped (a statement of its own), feeds a local variable, or
// leaves the handler. A reading leaves if the variable that it feeds does.
class HandlerUses {
public:
  explicit HandlerUses(const CXXCatchStmt *Catch) : Exception(Catch->getExceptionDecl()) {
    forEachStatement(Catch->getHandlerBlock(), true,
                     [&](const Stmt *S, const Stmt *Parent) { note(S, Parent); });
  }

  Handler use() {
    if (!leaves(Exception))
      return IsReport ? Handler::kPasses : Handler::kIgnores;
    return Mentions[Exception] == Readings ? Handler::kReads : Handler::kPasses;
  }

private:
  void note(const Stmt *S, const Stmt *Parent) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      ++Mentions[Name->getDecl()];
    IsReport |= speaksOfFailure(S, Exception);
    const auto *Member = dyn_cast<MemberExpr>(S);
    const auto *Cast = dyn_cast<CastExpr>(S);
    if (Member)
      Readings += isException(Member->getBase()->IgnoreParenImpCasts());
    else if (Cast && llvm::is_contained({CK_ToVoid, CK_LValueToRValue}, Cast->getCastKind()))
      Readings += isException(Cast->getSubExpr()->IgnoreParens());
    if (isa<Expr>(S) && isOwnStatement(S, Parent))
      Sinks[sourceOfReading(cast<Expr>(S))].push_back(nullptr);
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declarations->decls())
        if (const auto *Local = dyn_cast<VarDecl>(D); Local && Local->hasLocalStorage() &&
                                                      Local->hasInit() &&
                                                      !Local->getType()->isReferenceType())
          Sinks[sourceOfReading(Local->getInit())].push_back(Local);
  }

  bool isException(const Expr *E) const {
    return isa<DeclRefExpr>(E) && cast<DeclRefExpr>(E)->getDecl() == Exception;
  }

  bool leaves(const Decl *Variable) const {
    if (!Variable)
      return false;
    const SmallVector<const Decl *, 1> Fed = Sinks.lookup(Variable);
    return Mentions.lookup(Variable) > Fed.size() ||
           llvm::any_of(Fed, [&](const Decl *Local) { return Local != Variable && leaves(Local); });
  }

  const VarDecl *Exception;
  llvm::DenseMap<const Decl *, unsigned> Mentions;
  llvm::DenseMap<const Decl *, SmallVector<const Decl *, 1>> Sinks; // Null for a dropped reading.
  unsigned Readings = 0;
  bool IsReport = false;
};

// Sees through the ways to say that a result is not wanted.
const CallExpr *discardedCall(const Expr *Statement) {
  const Expr *Value = Statement->IgnoreImplicit()->IgnoreParens();
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value);
      Cast && Cast->getCastKind() == CK_ToVoid) {
    Value = Cast->getSubExpr();
  } else if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Value);
             Method && Method->getMethodDecl() &&
             Method->getMethodDecl()->getNameAsString() == "IgnoreError") {
    Value = Method->getImplicitObjectArgument();
  } else if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Value);
             Operator && Operator->getOperator() == OO_Equal) {
    const auto *Target = dyn_cast<DeclRefExpr>(Operator->getArg(0)->IgnoreImplicit());
    if (Target && Target->getDecl()->isInStdNamespace() && Target->getDecl()->getName() == "ignore")
      Value = Operator->getArg(1);
  }
  return dyn_cast<CallExpr>(Value->IgnoreImplicit()->IgnoreParens()->IgnoreImplicit());
}

bool returnsError(const CallExpr *Call, Names &Naming) {
  const RecordDecl *Result = Call->isPRValue() ? Call->getType()->getAsRecordDecl() : nullptr;
  return Result &&
         llvm::is_contained({"std::error_code", "std::expected", "absl::Status", "absl::StatusOr"},
                            Naming.templateName(Result));
}

} // namespace

void forEachStatement(const Stmt *Root, bool IntoLambdas,
                      llvm::function_ref<void(const Stmt *, const Stmt *)> Visit) {
  SmallVector<std::pair<const Stmt *, const Stmt *>, 64> Pending = {{Root, nullptr}};
  while (!Pending.empty()) {
    const auto [Next, Parent] = Pending.pop_back_val();
    if (!Next || (!IntoLambdas && isa<LambdaExpr>(Next)))
      continue;
    Visit(Next, Parent);
    // The last statement of ({ ... }) is its value, so none of them counts as discarded.
    const Stmt *Holder = isa_and_nonnull<StmtExpr>(Parent) ? Parent : Next;
    for (const Stmt *Child : Next->children())
      Pending.emplace_back(Child, Holder);
  }
}

SmallVector<tags::Mark> findMarks(const FunctionDecl *Function, Names &Naming,
                                  IsTracedFn IsTraced) {
  const SourceManager &Sources = Function->getASTContext().getSourceManager();
  const auto place = [&](SourceLocation Location) {
    const PresumedLoc Presumed = Sources.getPresumedLoc(Location);
    return Presumed.isValid() ? tags::Place{Presumed.getLine(), Presumed.getColumn()}
                              : tags::Place{};
  };
  SmallVector<tags::Mark> Marks;
  if (!Function->getASTContext().getLangOpts().CPlusPlus)
    return Marks;
  const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Function->getBody());
  const Stmt *Body = Coroutine ? Coroutine->getBody() : Function->getBody();
  forEachStatement(Body, false, [&](const Stmt *S, const Stmt *Parent) {
    if (const auto *Catch = dyn_cast<CXXCatchStmt>(S)) {
      const bool IsOwn = IsTraced(Sources.getSpellingLoc(Catch->getCatchLoc()));
      Marks.push_back(
          {place(Catch->getCatchLoc()), place(Catch->getEndLoc()), tags::MarkKind::Catch,
           static_cast<uint32_t>(IsOwn ? HandlerUses(Catch).use() : Handler::kTestFramework)});
    }
    const CallExpr *Call =
        isa<Expr>(S) && isOwnStatement(S, Parent) ? discardedCall(cast<Expr>(S)) : nullptr;
    // All calls in a macro share one place, and an untraced callee may check what it calls back.
    if (Call && Call->getDirectCallee() && Call->getExprLoc().isFileID() &&
        returnsError(Call, Naming) &&
        IsTraced(Sources.getExpansionLoc(Call->getDirectCallee()->getLocation())))
      Marks.push_back({place(Call->getExprLoc()), place(Call->getExprLoc()),
                       tags::MarkKind::DiscardedResult, 0});
  });
  return Marks;
}

} // namespace sensorium
