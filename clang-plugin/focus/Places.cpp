#include "clang-plugin/focus/Places.h"

#include "clang-plugin/ClangVersions.h"

#include "rt/abi/statements.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace sensorium {
namespace {

constexpr size_t MostIndexes = 4;
constexpr unsigned DeepestSpelling = 24;
constexpr StringRef Unspelled = "(...)";

// The operand of a dereference, built in or overloaded.
Expr *dereferenced(Expr *E) {
  if (auto *Unary = dyn_cast<UnaryOperator>(E); Unary && Unary->getOpcode() == UO_Deref)
    return Unary->getSubExpr();
  auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
  return Call && Call->getOperator() == OO_Star && Call->getNumArgs() == 1 ? Call->getArg(0)
                                                                           : nullptr;
}

// The container and the index of `v[i]` or `v.at(i)`.
std::pair<Expr *, Expr *> subscripted(Expr *E) {
  if (auto *Subscript = dyn_cast<ArraySubscriptExpr>(E))
    return {Subscript->getBase(), Subscript->getIdx()};
  if (auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
      Call && Call->getOperator() == OO_Subscript && Call->getNumArgs() == 2)
    return {Call->getArg(0), Call->getArg(1)};
  if (auto *Call = dyn_cast<CXXMemberCallExpr>(E); Call && Call->getNumArgs() == 1) {
    const CXXMethodDecl *Method = Call->getMethodDecl();
    if (Method && Method->getParent()->isInStdNamespace() && Method->getIdentifier() &&
        Method->getName() == "at" && !Call->getImplicitObjectArgument()->getType()->isPointerType())
      return {Call->getImplicitObjectArgument(), Call->getArg(0)};
  }
  return {};
}

class Speller {
public:
  explicit Speller(const ASTContext &Context) : Context(Context) {}

  void add(Expr *Given) {
    Expr *E = Given->IgnoreParenImpCasts();
    if (++Depth > DeepestSpelling)
      return put(Unspelled);
    if (auto *Reference = dyn_cast<DeclRefExpr>(E))
      return addName(Reference);
    if (isa<CXXThisExpr>(E))
      return put("this");
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return addMember(Member);
    if (const auto [Base, Index] = subscripted(E); Base)
      return addElement(E, Base, Index);
    if (Expr *Pointer = dereferenced(E))
      return addPointee(Pointer);
    if (auto *Call = dyn_cast<CallExpr>(E))
      return addCall(Call);
    if (auto *Cast = dyn_cast<ExplicitCastExpr>(E)) {
      put("((" + Cast->getTypeAsWritten().getAsString(Context.getPrintingPolicy()) + ")");
      add(Cast->getSubExpr());
      return put(")");
    }
    if (auto *Step = dyn_cast<UnaryOperator>(E); Step && Step->isIncrementDecrementOp()) {
      const StringRef Symbol = UnaryOperator::getOpcodeStr(Step->getOpcode());
      put(Step->isPrefix() ? Symbol : "");
      add(Step->getSubExpr());
      return put(Step->isPrefix() ? "" : Symbol);
    }
    Result.IsInTemporary |= E->isPRValue() && E->getType()->isRecordType();
    Result.IsThroughPointer = true;
    put(Unspelled);
  }

  Place Result;

private:
  void put(StringRef Text) {
    Result.Written += Text;
    Result.WithHoles += Text;
  }

  void addName(const DeclRefExpr *Reference) {
    Result.Root = Reference->getDecl();
    Result.IsThroughPointer |= Result.Root->getType()->isReferenceType();
    std::string Name;
    llvm::raw_string_ostream Out(Name);
    if (Reference->hasQualifier())
      qualifierOf(Reference).print(Out, Context.getPrintingPolicy());
    put(Name + Result.Root->getNameAsString());
  }

  // As the left side of `.`, `->` or `[]`.
  void addBase(Expr *Base) {
    const bool NeedsBrackets = dereferenced(Base->IgnoreParenImpCasts()) != nullptr;
    put(NeedsBrackets ? "(" : "");
    add(Base);
    put(NeedsBrackets ? ")" : "");
  }

  void addMember(MemberExpr *Member) {
    const std::string Name = Member->getMemberDecl()->getNameAsString();
    // An unnamed struct or union lends its members to the one around it.
    for (;;) {
      const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
      Result.IsInUnion |= Field && Field->getParent()->isUnion();
      Result.IsThroughPointer |= Member->getMemberDecl()->getType()->isReferenceType();
      auto *Outer = dyn_cast<MemberExpr>(Member->getBase()->IgnoreParenImpCasts());
      if (!Outer || Outer->getMemberDecl()->getDeclName())
        break;
      Member = Outer;
    }
    Expr *Base = Member->getBase()->IgnoreParenImpCasts();
    bool IsArrow = Member->isArrow();
    while (auto *Arrow = dyn_cast<CXXOperatorCallExpr>(Base)) {
      if (Arrow->getOperator() != OO_Arrow)
        break;
      Base = Arrow->getArg(0)->IgnoreParenImpCasts();
    }
    if (Expr *Pointer = IsArrow ? nullptr : dereferenced(Base)) {
      Base = Pointer;
      IsArrow = true;
    }
    addBase(Base);
    passThrough(IsArrow);
    put((Result.Written.empty() ? "" : IsArrow ? "->" : ".") + Name);
  }

  // What a temporary points at is not part of it.
  void passThrough(bool IsPointer) {
    Result.IsThroughPointer |= IsPointer;
    Result.IsInTemporary &= !IsPointer;
  }

  void addPointee(Expr *Pointer) {
    auto *Sum = dyn_cast<BinaryOperator>(Pointer->IgnoreParenImpCasts());
    if (Sum && Sum->getOpcode() == BO_Add && Sum->getLHS()->getType()->isPointerType())
      return addElement(Sum, Sum->getLHS(), Sum->getRHS());
    const auto *Call = dyn_cast<CallExpr>(Pointer->IgnoreParenImpCasts());
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && Callee->getIdentifier() && Callee->getName() == "__errno_location")
      return put("errno");
    put("*");
    add(Pointer);
    passThrough(true);
  }

  void addElement(Expr *Whole, Expr *Base, Expr *Index) {
    addBase(Base);
    passThrough(!Base->IgnoreParenImpCasts()->getType()->isArrayType());
    put("[");
    const std::string Written = indexText(Index);
    const bool CanBeRead = Index->isGLValue()
                               ? Index->isOrdinaryOrBitFieldObject() && !Index->refersToBitField()
                               : (Index->getType()->isIntegralOrEnumerationType() ||
                                  Index->getType()->isPointerType()) &&
                                     Context.getTypeSize(Index->getType()) <= 64;
    Result.Written += Written;
    if (isa<IntegerLiteral>(Index->IgnoreParenImpCasts())) {
      Result.WithHoles += Written;
    } else if (CanBeRead && Result.Indexes.size() < MostIndexes) {
      Result.WithHoles += abi::kIndexHole;
      Result.Indexes.push_back(slotOf(Whole, Index));
    } else {
      Result.WithHoles += Unspelled;
    }
    put("]");
  }

  // No literal but a number is spelled, since text may be a secret.
  std::string indexText(Expr *Given) {
    Expr *Index = Given->IgnoreParenImpCasts();
    if (const auto *Literal = dyn_cast<IntegerLiteral>(Index))
      return toString(Literal->getValue(), 10, false);
    if (auto *Sum = dyn_cast<BinaryOperator>(Index);
        Sum && Sum->isAdditiveOp() && !isa<BinaryOperator>(Sum->getLHS()->IgnoreParenImpCasts()) &&
        !isa<BinaryOperator>(Sum->getRHS()->IgnoreParenImpCasts()))
      return indexText(Sum->getLHS()) + " " + Sum->getOpcodeStr().str() + " " +
             indexText(Sum->getRHS());
    return isPlace(Index) || isa<DeclRefExpr>(Index) ? spell(Index, Context).Written
                                                     : Unspelled.str();
  }

  void addCall(CallExpr *Call) {
    if (!isa<CXXOperatorCallExpr>(Call)) {
      add(Call->getCallee());
      if (isa_and_nonnull<FunctionDecl>(Result.Root))
        Result.Root = nullptr;
    }
    put(Call->getNumArgs() == 0 ? "()" : Unspelled);
    Result.IsThroughPointer = true;
    Result.IsInTemporary = Call->isPRValue() && Call->getType()->isRecordType();
  }

  const ASTContext &Context;
  unsigned Depth = 0;
};

} // namespace

bool isPlace(const Expr *E) {
  if (const auto *Reference = dyn_cast<DeclRefExpr>(E))
    return isa<VarDecl, BindingDecl>(Reference->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isa<FieldDecl, VarDecl>(Member->getMemberDecl());
  auto *Mutable = const_cast<Expr *>(E);
  return E->isGLValue() && (dereferenced(Mutable) || subscripted(Mutable).first);
}

Place spell(Expr *E, const ASTContext &Context) {
  Speller Spelling(Context);
  Spelling.add(E);
  return std::move(Spelling.Result);
}

Stmt **slotOf(Stmt *Parent, const Stmt *Child) {
  for (Stmt *&Slot : Parent->children())
    if (Slot == Child)
      return &Slot;
  llvm_unreachable("not a child");
}

} // namespace sensorium
