// One pass in source order carries the set of places written so far. The arms of a choice each
// start from the set before it, and a jump takes its set along to the next place where it may land.
// Every write in a loop repeats, unless the loop is a `do ... while (0)`.
#include "clang-plugin/focus/RepeatedWrites.h"

#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace sensorium {

void RepeatedWrites::visitChildren(Stmt *S, llvm::function_ref<void(Stmt **)> Visit) {
  if (const auto *If = dyn_cast<IfStmt>(S))
    return visitBranches(S, If->getThen(), If->getElse(), Visit);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(S))
    return visitBranches(S, Choice->getTrueExpr(), Choice->getFalseExpr(), Visit);
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S))
    return visitLoop(S, Visit);
  if (isa<SwitchCase>(S))
    Written.insert(AtSwitch.begin(), AtSwitch.end());
  if (const auto *Label = dyn_cast<LabelStmt>(S)) {
    LabelsPassed.insert(Label->getDecl());
    Written.insert(Jumped.begin(), Jumped.end());
  }
  if (const auto *Goto = dyn_cast<GotoStmt>(S);
      Goto && LabelsPassed.contains(Goto->getLabel()) && !Written.empty())
    repeat(*Written.begin());

  const auto *Switch = dyn_cast<SwitchStmt>(S);
  for (Stmt *&Child : S->children()) {
    if (!Switch || Child != Switch->getBody()) {
      Visit(&Child);
      continue;
    }
    const llvm::SaveAndRestore Entered(AtSwitch, Written);
    Visit(&Child);
    Written.insert(Jumped.begin(), Jumped.end());
  }
  if (isa<BreakStmt, ContinueStmt, GotoStmt>(S))
    Jumped.merge(Written);
  if (isa<BreakStmt, ContinueStmt, GotoStmt, ReturnStmt>(S))
    Written.clear();
}

void RepeatedWrites::visitBranches(Stmt *S, const Stmt *Then, const Stmt *Else,
                                   llvm::function_ref<void(Stmt **)> Visit) {
  Places OtherArm;
  for (Stmt *&Child : S->children()) {
    if (Child == Then)
      OtherArm = Written;
    if (Child == Else)
      std::swap(OtherArm, Written);
    Visit(&Child);
  }
  Written.merge(OtherArm);
}

void RepeatedWrites::visitLoop(Stmt *S, llvm::function_ref<void(Stmt **)> Visit) {
  const auto *Do = dyn_cast<DoStmt>(S);
  const auto *For = dyn_cast<ForStmt>(S);
  bool GoesOn = true;
  const bool RunsOnce = Do && Do->getCond()->EvaluateAsBooleanCondition(GoesOn, Context) && !GoesOn;
  for (Stmt *&Child : S->children()) {
    const bool Repeats = !RunsOnce && !(For && Child == For->getInit());
    const llvm::SaveAndRestore Inside(IsInLoop, IsInLoop || Repeats);
    // Catch2 spells the tested expression again there, behind `false &&`.
    if (RunsOnce && Child == Do->getCond())
      Jumped.merge(std::exchange(Written, {}));
    Visit(&Child);
  }
  Written.insert(Jumped.begin(), Jumped.end());
}

void RepeatedWrites::noteWrite(const std::string &Place) {
  const auto Overlaps = [&](StringRef Other) {
    return Other == Place || Other.starts_with(Place + ".") ||
           StringRef(Place).starts_with((Other + ".").str());
  };
  if (IsInLoop || llvm::any_of(Written, Overlaps))
    repeat(Place);
  Written.insert(Place);
}

void RepeatedWrites::noteLoan(const std::string &Place) {
  if (IsInLoop)
    repeat(Place);
}

void RepeatedWrites::repeat(const std::string &Place) {
  if (Repeated.empty())
    Repeated = Place;
}

} // namespace sensorium
