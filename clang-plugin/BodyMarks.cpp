#include "clang-plugin/BodyMarks.h"

#include "rt/abi/spool.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using sensorium::abi::Handler;

namespace sensorium {
namespace {

// Calls `Visit` with each statement and its parent, without recursion.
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

Handler useOfException(const CXXCatchStmt *Catch) {
  const VarDecl *Exception = Catch->getExceptionDecl();
  const auto isException = [&](const Stmt *S) {
    const auto *Reference = dyn_cast<DeclRefExpr>(S);
    return Reference && Reference->getDecl() == Exception;
  };
  unsigned Uses = 0;
  unsigned Reads = 0;
  unsigned Silenced = 0; // (void)e;
  forEachStatement(Catch->getHandlerBlock(), true, [&](const Stmt *S, const Stmt * /*Parent*/) {
    const auto *Member = dyn_cast<MemberExpr>(S);
    const auto *Cast = dyn_cast<CastExpr>(S);
    if (isException(S))
      ++Uses;
    else if (Member && isException(Member->getBase()->IgnoreParenImpCasts()))
      ++Reads;
    else if (Cast && isException(Cast->getSubExpr()->IgnoreParens()))
      (Cast->getCastKind() == CK_ToVoid ? Silenced : Reads) +=
          Cast->getCastKind() == CK_ToVoid || Cast->getCastKind() == CK_LValueToRValue;
  });
  if (Uses == Silenced)
    return Handler::kIgnores;
  return Uses == Silenced + Reads ? Handler::kReads : Handler::kPasses;
}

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
           static_cast<uint32_t>(IsOwn ? useOfException(Catch) : Handler::kTestFramework)});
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

std::string fieldsUsedBy(const FunctionDecl *Function) {
  llvm::SetVector<StringRef> Fields;
  const auto note = [&](const Stmt *S, const Stmt * /*Parent*/) {
    const auto *Member = dyn_cast<MemberExpr>(S);
    if (Member && isa<FieldDecl>(Member->getMemberDecl()) &&
        Member->getMemberDecl()->getIdentifier())
      Fields.insert(Member->getMemberDecl()->getName());
  };
  forEachStatement(Function->getBody(), false, note);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initialiser : Constructor->inits()) {
      if (!Initialiser->isWritten())
        continue;
      if (const FieldDecl *Field = Initialiser->getAnyMember(); Field && Field->getIdentifier())
        Fields.insert(Field->getName());
      forEachStatement(Initialiser->getInit(), false, note);
    }
  return llvm::join(Fields, " ");
}

} // namespace sensorium
