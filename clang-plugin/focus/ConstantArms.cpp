#include "clang-plugin/focus/ConstantArms.h"

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/focus/Places.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace sensorium {
namespace {

bool containsCall(const Expr *Arm) {
  bool Found = false;
  forEachStatement(Arm, false, [&](const Stmt *S, const Stmt * /*Parent*/) {
    Found |= isa<CallExpr, CXXConstructExpr>(S);
  });
  return Found;
}

bool evaluatesBothArms(const ConditionalOperator *Choice, const ASTContext &Context) {
  return !Choice->isInstantiationDependent() && Choice->isPRValue() &&
         Choice->getType()->isScalarType() && Choice->getCond()->getType()->isBooleanType() &&
         (containsCall(Choice->getTrueExpr()) || containsCall(Choice->getFalseExpr())) &&
         Choice->getTrueExpr()->isEvaluatable(Context) &&
         Choice->getFalseExpr()->isEvaluatable(Context) &&
         !Choice->getCond()->isEvaluatable(Context);
}

// `c ? a : b` becomes `true ? (let t = c in t ? (t, a) : b) : 0`. The arm `(t, a)` is no constant
// on its own, yet the whole is one wherever it was. The outer node stays, as its parent holds it.
void addBranch(ConditionalOperator *Choice, ASTContext &Context) {
  Expr *Condition = Choice->getCond();
  Expr *First = Choice->getTrueExpr();
  Expr *Second = Choice->getFalseExpr();
  const QualType Type = Choice->getType();
  const SourceLocation At = Choice->getQuestionLoc();
  auto *Kept =
      new (Context) OpaqueValueExpr(At, Context.BoolTy, VK_PRValue, OK_Ordinary, Condition);
  Expr *Tied =
      BinaryOperator::Create(Context, Kept, First, BO_Comma, Type, VK_PRValue, OK_Ordinary, At, {});
  *slotOf(Choice, First) =
      new (Context) BinaryConditionalOperator(Condition, Kept, Kept, Tied, Second, At,
                                              Choice->getColonLoc(), Type, VK_PRValue, OK_Ordinary);
  *slotOf(Choice, Condition) =
      CXXBoolLiteralExpr::Create(Context, true, Context.BoolTy, Condition->getBeginLoc());
  *slotOf(Choice, Second) = new (Context) CXXScalarValueInitExpr(
      Type, Context.getTrivialTypeSourceInfo(Type, Second->getEndLoc()), Second->getEndLoc());
}

} // namespace

void branchBetweenConstantArms(const FunctionDecl *Function) {
  ASTContext &Context = Function->getASTContext();
  if (!Context.getLangOpts().CPlusPlus || Context.getLangOpts().CompilingPCH)
    return;
  llvm::SmallSetVector<const ConditionalOperator *, 2> Choices;
  const auto note = [&](const Stmt *S, const Stmt * /*Parent*/) {
    if (const auto *Choice = dyn_cast<ConditionalOperator>(S);
        Choice && evaluatesBothArms(Choice, Context))
      Choices.insert(Choice);
  };
  forEachStatement(Function->getBody(), false, note);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initialiser : Constructor->inits()) {
      const auto *Default = dyn_cast<CXXDefaultInitExpr>(Initialiser->getInit());
      const bool IsOwn = Default && !Constructor->getParent()->getTemplateInstantiationPattern();
      forEachStatement(IsOwn ? Default->getExpr() : Initialiser->getInit(), false, note);
    }
  for (const ConditionalOperator *Choice : Choices)
    addBranch(const_cast<ConditionalOperator *>(Choice), Context);
}

} // namespace sensorium
