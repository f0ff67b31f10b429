// A member goes with a tag's value if it is read where a test has found that value, or written
// where that value is assigned. A write under a test does not count, as it may be a conversion.
#include "clang-plugin/UnionUses.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace sensorium {
namespace {

constexpr unsigned DeepestUnionUse = 200;

// The variable that a chain of members starts from; null for `this`.
const ValueDecl *ownerOf(const Expr *E) {
  for (;;) {
    E = E->IgnoreParenCasts();
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      E = Member->getBase();
    else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      E = Element->getBase();
    else if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      E = Unary->getSubExpr();
    else
      return isa<DeclRefExpr>(E) ? cast<DeclRefExpr>(E)->getDecl() : nullptr;
  }
}

bool leaves(const Stmt *S) {
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return !Block->body_empty() && leaves(Block->body_back());
  const auto *E = dyn_cast<Expr>(S);
  return isa<ReturnStmt, ContinueStmt>(S) || (E && isa<CXXThrowExpr>(E->IgnoreImplicit()));
}

class UnionWalk {
public:
  explicit UnionWalk(ASTContext &Context) : Context(Context) {}

  UnionUses run(const FunctionDecl *Function) && {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      visitInitialisers(Constructor);
    visit(Function->getBody());
    return std::move(Uses);
  }

private:
  struct TagValue {
    const FieldDecl *Tag;
    uint64_t Value;
    const ValueDecl *Owner;
    bool IsAssigned;
  };

  void learn(const FieldDecl *Tag, const Expr *Value, const ValueDecl *Owner, bool IsAssigned) {
    Expr::EvalResult Result;
    if (Tag && Value && Tag->getType()->isIntegralOrEnumerationType() &&
        llvm::any_of(Tag->getParent()->fields(),
                     [](const FieldDecl *Other) { return Other->getType()->isUnionType(); }) &&
        !Value->isValueDependent() && Value->EvaluateAsInt(Result, Context))
      Known.push_back({Tag, Result.Val.getInt().extOrTrunc(64).getZExtValue(), Owner, IsAssigned});
  }

  void learn(const Expr *Place, const Expr *Value, bool IsAssigned) {
    if (const auto *Member = dyn_cast<MemberExpr>(Place->IgnoreParenCasts()))
      learn(dyn_cast<FieldDecl>(Member->getMemberDecl()), Value, ownerOf(Member), IsAssigned);
  }

  void learnFromTest(const Expr *Test, bool Holds) {
    const auto *Binary =
        dyn_cast_or_null<BinaryOperator>(Test ? Test->IgnoreParenCasts() : nullptr);
    if (Binary && Binary->getOpcode() == (Holds ? BO_EQ : BO_NE)) {
      learn(Binary->getLHS(), Binary->getRHS(), false);
      learn(Binary->getRHS(), Binary->getLHS(), false);
    } else if (Binary && Binary->getOpcode() == (Holds ? BO_LAnd : BO_LOr)) {
      if (Depth < DeepestUnionUse) {
        const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
        learnFromTest(Binary->getLHS(), Holds);
        learnFromTest(Binary->getRHS(), Holds);
      }
    }
  }

  void use(const FieldDecl *Member, const ValueDecl *Owner, bool IsWrite) {
    if (!Member || !Member->getParent()->isUnion())
      return;
    Uses.Members.insert(Member);
    // Of several values that one block assigns, any may go with this write.
    const auto IsSoleValue = [&](const TagValue &Tag) {
      return llvm::count_if(Known, [&](const TagValue &Other) {
               return Other.IsAssigned && Other.Tag == Tag.Tag && Other.Owner == Owner;
             }) == 1;
    };
    for (const TagValue &Tag : Known)
      if (Tag.Owner == Owner && Tag.IsAssigned == IsWrite && (!IsWrite || IsSoleValue(Tag)))
        Uses.Tagged.push_back({Tag.Tag, Tag.Value, Member});
  }

  void visitInitialisers(const CXXConstructorDecl *Constructor) {
    for (const CXXCtorInitializer *Initialiser : Constructor->inits())
      if (Initialiser->isWritten())
        learn(Initialiser->getMember(), Initialiser->getInit(), nullptr, true);
    for (const CXXCtorInitializer *Initialiser : Constructor->inits()) {
      if (Initialiser->isWritten())
        use(Initialiser->getAnyMember(), nullptr, true);
      visit(Initialiser->getInit());
    }
  }

  void visitList(const InitListExpr *List) {
    const RecordDecl *Record = List->getType()->getAsRecordDecl();
    const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record);
    if (!Record || Record->isUnion() || (Class && Class->getNumBases() > 0))
      return;
    std::vector<TagValue> Outer = std::exchange(Known, {});
    for (const auto &[Field, Value] : llvm::zip(Record->fields(), List->inits()))
      learn(Field, Value, nullptr, true);
    for (const Expr *Value : List->inits())
      if (const auto *Inner = dyn_cast_or_null<InitListExpr>(Value);
          Inner && Inner->getNumInits() > 0)
        for (const TagValue &Tag : Known)
          if (const FieldDecl *Member = Inner->getInitializedFieldInUnion())
            Uses.Tagged.push_back({Tag.Tag, Tag.Value, Member});
    Known = std::move(Outer);
  }

  // The statements up to the next label.
  void learnFromAssignments(ArrayRef<Stmt *> Rest) {
    for (const auto &[Index, Next] : llvm::enumerate(Rest)) {
      const Stmt *S = Next;
      if (Index > 0 && isa<SwitchCase>(S))
        break;
      while (const auto *Label = dyn_cast<SwitchCase>(S))
        S = Label->getSubStmt();
      if (const auto *Binary = dyn_cast<BinaryOperator>(S);
          Binary && Binary->getOpcode() == BO_Assign)
        learn(Binary->getLHS(), Binary->getRHS(), true);
    }
  }

  void visitBlock(const CompoundStmt *Block) {
    const size_t Outer = Known.size();
    const ArrayRef<Stmt *> All(Block->body_begin(), Block->body_end());
    for (const auto &[Index, S] : llvm::enumerate(All)) {
      if (Index == 0 || isa<SwitchCase>(S)) {
        Known.resize(Outer);
        learnFromAssignments(All.drop_front(Index));
      }
      const Stmt *Inner = S;
      for (; isa<SwitchCase>(Inner); Inner = cast<SwitchCase>(Inner)->getSubStmt())
        if (const auto *Case = dyn_cast<CaseStmt>(Inner); Case && Switched)
          learn(Switched, Case->getLHS(), false);
      visit(Inner);
      if (const auto *If = dyn_cast<IfStmt>(Inner); If && leaves(If->getThen()))
        learnFromTest(If->getCond(), false);
    }
  }

  void visit(const Stmt *S, bool IsWritten = false) {
    if (!S || Depth >= DeepestUnionUse)
      return;
    const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    const llvm::SaveAndRestore Switching(
        Switched, isa<SwitchStmt>(S) ? cast<SwitchStmt>(S)->getCond() : Switched);
    const size_t Outer = Known.size();
    if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
      visitBlock(Block);
      return Known.resize(Outer);
    }
    if (const auto *Member = dyn_cast<MemberExpr>(S))
      use(dyn_cast<FieldDecl>(Member->getMemberDecl()), ownerOf(Member), IsWritten);
    if (const auto *List = dyn_cast<InitListExpr>(S))
      visitList(List);
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    const auto *If = dyn_cast<IfStmt>(S);
    const auto *Choice = dyn_cast<ConditionalOperator>(S);
    for (const Stmt *Child : S->children()) {
      if (If && (Child == If->getThen() || Child == If->getElse()))
        learnFromTest(If->getCond(), Child == If->getThen());
      else if (Choice && Child != Choice->getCond())
        learnFromTest(Choice->getCond(), Child == Choice->getTrueExpr());
      else if (Binary && Binary->isLogicalOp() && Child == Binary->getRHS())
        learnFromTest(Binary->getLHS(), Binary->getOpcode() == BO_LAnd);
      visit(Child, Binary ? Binary->getOpcode() == BO_Assign && Child == Binary->getLHS()
                          : IsWritten && isa<MemberExpr, ParenExpr>(S));
      Known.resize(Outer);
    }
  }

  ASTContext &Context;
  UnionUses Uses;
  std::vector<TagValue> Known;
  const Expr *Switched = nullptr;
  unsigned Depth = 0;
};

} // namespace

UnionUses findUnionUses(const FunctionDecl *Function) {
  return UnionWalk(Function->getASTContext()).run(Function);
}

} // namespace sensorium
