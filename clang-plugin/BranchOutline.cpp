// A recording notes which way each leaf of a condition went, such as the `a` and the `b` of
// `a && b`. So a condition lists its leaves, and says of each which of its values settle the whole.
#include "clang-plugin/BranchOutline.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace sensorium {
namespace {

enum EntryKind : unsigned { Condition, Arm, Jump };
enum Settles : unsigned { IfTrue = 1, IfFalse = 2 };

using Entry = SmallVector<unsigned, 16>;

class Outliner {
public:
  explicit Outliner(const FunctionDecl *Function)
      : Sources(Function->getASTContext().getSourceManager()),
        FunctionEnd(lastLineOf(Function->getBody())) {
    walk(Function->getBody());
  }

  std::string text() const {
    std::string Text = "[" + llvm::utostr(FunctionEnd);
    for (const Entry &Numbers : Entries) {
      llvm::ListSeparator Comma(",");
      Text += ",[";
      for (const unsigned Number : Numbers)
        Text += StringRef(Comma).str() + llvm::utostr(Number);
      Text += "]";
    }
    return Text + "]";
  }

private:
  std::pair<unsigned, unsigned> placeOf(SourceLocation Location) const {
    const PresumedLoc Place = Sources.getPresumedLoc(Location);
    return Place.isValid() ? std::pair(Place.getLine(), Place.getColumn()) : std::pair(0U, 0U);
  }
  unsigned firstLineOf(const Stmt *S) const { return S ? placeOf(S->getBeginLoc()).first : 0; }
  unsigned lastLineOf(const Stmt *S) const {
    return S ? placeOf(Sources.getExpansionRange(S->getEndLoc()).getEnd()).first : 0;
  }

  bool isInOneMacro(const Stmt *S) const {
    return S->getBeginLoc().isMacroID() && S->getEndLoc().isMacroID() &&
           Sources.getExpansionLoc(S->getBeginLoc()) == Sources.getExpansionLoc(S->getEndLoc());
  }

  void addLeaves(const Expr *E, unsigned How, Entry &Numbers) const {
    const auto *Logic = dyn_cast<BinaryOperator>(E->IgnoreImplicit()->IgnoreParenImpCasts());
    if (Logic && Logic->isLogicalOp() && !Logic->getOperatorLoc().isMacroID()) {
      addLeaves(Logic->getLHS(), How & (Logic->getOpcode() == BO_LAnd ? IfFalse : IfTrue), Numbers);
      return addLeaves(Logic->getRHS(), How, Numbers);
    }
    const auto [Line, Column] = placeOf(E->getBeginLoc());
    Numbers.append({Line, Column, How});
  }

  // Returns the way that it is false. One more is the way that it is true.
  unsigned add(Entry Numbers) {
    Entries.push_back(std::move(Numbers));
    return 2 * Entries.size();
  }

  void walkUnder(unsigned Way, const Stmt *S) {
    const llvm::SaveAndRestore Inner(Guard, Way);
    walk(S);
  }

  void addCondition(const Expr *Test, const Stmt *Then, const Stmt *Else) {
    if (!Test)
      return walk(Then);
    const auto [EndLine, EndColumn] =
        placeOf(Sources.getExpansionRange(Test->getEndLoc()).getEnd());
    Entry Numbers = {
        Condition,        Guard,   firstLineOf(Then), lastLineOf(Then), firstLineOf(Else),
        lastLineOf(Else), EndLine, EndColumn};
    addLeaves(Test, IfTrue | IfFalse, Numbers);
    const unsigned Way = add(std::move(Numbers));
    walkUnder(Way + 1, Then);
    walkUnder(Way, Else);
  }

  void addLoop(const Stmt *Loop, const Expr *Test, const Stmt *Body) {
    const llvm::SaveAndRestore Broken(BreakEnd, lastLineOf(Loop));
    const llvm::SaveAndRestore Continued(ContinueEnd, lastLineOf(Body));
    addCondition(Test, Body, nullptr);
  }

  // An arm reaches from its label to the next.
  void addSwitch(const SwitchStmt *Switch) {
    const llvm::SaveAndRestore Broken(BreakEnd, lastLineOf(Switch));
    const llvm::SaveAndRestore Outer(Guard);
    const unsigned Around = Guard;
    std::optional<size_t> Open;
    for (const Stmt *Part : Switch->getBody()->children()) {
      if (isa_and_nonnull<SwitchCase>(Part)) {
        if (Open)
          Entries[*Open][3] = std::max(Entries[*Open][2], firstLineOf(Part) - 1);
        Open = Entries.size();
        Guard = 1 + add({Arm, Around, firstLineOf(Part), BreakEnd, firstLineOf(Switch->getCond())});
      }
      walk(Part);
    }
  }

  void addJump(const Stmt *S, unsigned End) {
    if (Guard != 0 && End > lastLineOf(S))
      add({Jump, Guard, lastLineOf(S) + 1, End, firstLineOf(S)});
  }

  void walk(const Stmt *S) {
    if (!S || isInOneMacro(S))
      return;
    if (const auto *If = dyn_cast<IfStmt>(S); If && !If->isConstexpr() && !If->isConsteval())
      return addCondition(If->getCond(), If->getThen(), If->getElse());
    if (const auto *While = dyn_cast<WhileStmt>(S))
      return addLoop(S, While->getCond(), While->getBody());
    if (const auto *For = dyn_cast<ForStmt>(S))
      return addLoop(S, For->getCond(), For->getBody());
    if (const auto *Range = dyn_cast<CXXForRangeStmt>(S))
      return addLoop(S, Range->getCond(), Range->getBody());
    if (const auto *Do = dyn_cast<DoStmt>(S))
      return addLoop(S, nullptr, Do->getBody());
    if (const auto *Switch = dyn_cast<SwitchStmt>(S))
      return addSwitch(Switch);
    if (isa<BreakStmt, ContinueStmt>(S))
      return addJump(S, isa<BreakStmt>(S) ? BreakEnd : ContinueEnd);
    if (const auto *Goto = dyn_cast<GotoStmt>(S))
      return addJump(S, std::max(placeOf(Goto->getLabel()->getLocation()).first, 1U) - 1);
    if (isa<ReturnStmt, CoreturnStmt>(S))
      return addJump(S, FunctionEnd);
    if (const auto *E = dyn_cast<Expr>(S))
      return isa<CXXThrowExpr>(E->IgnoreImplicit()) ? addJump(S, ThrowEnd) : void();
    if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(S))
      return walk(Coroutine->getBody());
    const auto *Try = dyn_cast<CXXTryStmt>(S);
    for (const Stmt *Child : S->children()) {
      const llvm::SaveAndRestore Caught(
          ThrowEnd, Try && Child == Try->getTryBlock() ? lastLineOf(Child) : ThrowEnd);
      walk(Child);
    }
  }

  const SourceManager &Sources;
  const unsigned FunctionEnd;
  unsigned BreakEnd = 0; // The last lines that each kind of jump passes over.
  unsigned ContinueEnd = 0;
  unsigned ThrowEnd = FunctionEnd;
  unsigned Guard = 0;
  std::vector<Entry> Entries;
};

} // namespace

std::string outlineOfBranches(const FunctionDecl *Function) {
  return Function->getBody() ? Outliner(Function).text() : "";
}

} // namespace sensorium
