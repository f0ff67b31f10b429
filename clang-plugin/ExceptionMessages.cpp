// The message is the literal or the member that what() returns. If this unit cannot see that, it is
// the member that is named like a message. A `mutable` member does not count: what() fills it
// later.
#include "clang-plugin/ExceptionMessages.h"

#include "clang-plugin/BoundNames.h"
#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/RecordFields.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace sensorium {
namespace {

bool isStandardError(Names &Naming, const RecordDecl *Record) {
  return llvm::is_contained({"std::runtime_error", "std::logic_error"}, Naming.qualified(Record));
}

// Whether it is text that ends at a NUL.
bool holdsMessage(Names &Naming, QualType T) {
  if (T->isPointerType() || T->isConstantArrayType())
    return T->getPointeeOrArrayElementType()->isCharType();
  const RecordDecl *Record = T->getAsRecordDecl();
  return Record && (isStandardError(Naming, Record) ||
                    llvm::is_contained({"std::string", "std::shared_ptr<std::string>",
                                        "std::shared_ptr<const std::string>"},
                                       Naming.qualified(Record)));
}

struct MessageField {
  const FieldDecl *Field;
  uint32_t Offset;
};

class MessageFinder {
public:
  MessageFinder(TypeTable &Table, const CXXRecordDecl *Class) {
    forEachSubobject(Table.Context, Class, 0, [&](const RecordDecl *Part, uint64_t Offset) {
      HasStandardBase |= isStandardError(Table.Naming, Part);
      if (Part->isInStdNamespace())
        return;
      for (const CXXMethodDecl *Method : cast<CXXRecordDecl>(Part)->methods())
        if (isWhat(Method))
          What = Method;
      for (const FieldDecl *Field : Part->fields())
        if (!Field->isMutable() && holdsMessage(Table.Naming, Field->getType()))
          Fields.push_back(
              {Field, static_cast<uint32_t>(Offset + Table.Context.getFieldOffset(Field) / 8)});
    });
    if (const Stmt *Body = What ? What->getBody() : nullptr)
      collectReturns(Body);
  }

  const StringLiteral *literal() const {
    const auto *Text =
        Returned.size() == 1 ? dyn_cast<StringLiteral>(Returned[0]->IgnoreParenCasts()) : nullptr;
    return Text && Text->isOrdinary() ? Text : nullptr;
  }

  const MessageField *returnedField() const {
    const auto IsReturned = [&](const MessageField &Candidate) {
      return llvm::any_of(Returned, [&](const Expr *E) { return mentions(E, Candidate.Field); });
    };
    return llvm::count_if(Fields, IsReturned) == 1 ? llvm::find_if(Fields, IsReturned) : nullptr;
  }

  // Whether what() adds nothing to it.
  bool returnsOnly(const FieldDecl *Field) const {
    return !Returned.empty() &&
           llvm::all_of(Returned, [&](const Expr *E) { return fieldReadBy(E) == Field; });
  }

  const MessageField *namedField() const {
    for (const StringRef Word : {"what", "message", "msg", "text", "reason", "description"})
      for (const MessageField &Candidate : llvm::reverse(Fields))
        if (StringRef(plainName(Candidate.Field->getName())).ends_with(Word))
          return &Candidate;
    const bool IsSole = What && !What->getBody() && !HasStandardBase && Fields.size() == 1;
    return IsSole ? Fields.begin() : nullptr;
  }

  const CXXMethodDecl *What = nullptr; // The last one that is not the standard library's.
  bool HasStandardBase = false;

private:
  void collectReturns(const Stmt *S) {
    if (const auto *Return = dyn_cast<ReturnStmt>(S); Return && Return->getRetValue())
      Returned.push_back(Return->getRetValue());
    else if (!isa<Expr>(S))
      for (const Stmt *Child : S->children())
        if (Child)
          collectReturns(Child);
  }

  // Of which `E` is no more than a reading, as in `text_->c_str()`.
  static const ValueDecl *fieldReadBy(const Expr *E) {
    E = E->IgnoreParenCasts();
    if (const auto *Pair = dyn_cast<BinaryOperator>(E); Pair && Pair->isCommaOp())
      return fieldReadBy(Pair->getRHS());
    if (const auto *Call = dyn_cast<CXXMemberCallExpr>(E); Call && Call->getNumArgs() == 0)
      return fieldReadBy(Call->getImplicitObjectArgument());
    if (const auto *Arrow = dyn_cast<CXXOperatorCallExpr>(E); Arrow && Arrow->getNumArgs() == 1)
      return fieldReadBy(Arrow->getArg(0));
    const auto *Member = dyn_cast<MemberExpr>(E);
    return Member ? Member->getMemberDecl() : nullptr;
  }

  static bool mentions(const Stmt *S, const FieldDecl *Field) {
    const auto *Member = dyn_cast_or_null<MemberExpr>(S);
    return S &&
           ((Member && Member->getMemberDecl() == Field) ||
            llvm::any_of(S->children(), [&](const Stmt *Child) { return mentions(Child, Field); }));
  }

  SmallVector<MessageField> Fields;
  SmallVector<const Expr *> Returned;
};

} // namespace

bool isWhat(const CXXMethodDecl *Method) {
  return Method->getIdentifier() && Method->getName() == "what" && Method->param_empty();
}

void planMessage(TypeTable &Table, const CXXRecordDecl *Class, bool IsException, abi::Class &Plan) {
  if (Class->isInStdNamespace()) {
    if (Table.Naming.qualified(Class) == "std::string")
      Plan.message = Table.planPointee(typeOf(Class));
    Plan.is_whole = true;
    return;
  }
  const MessageFinder Finder(Table, Class);
  if (!Finder.What && (!IsException || Finder.HasStandardBase))
    return;
  if (const StringLiteral *Text = Finder.literal()) {
    Plan.fixed_message = Table.text(Text->getString());
    Plan.is_whole = true;
    return;
  }
  const MessageField *Found = Finder.returnedField();
  if (!Found)
    Found = Finder.namedField();
  if (!Found)
    return;
  Plan.is_whole = !Finder.What || Finder.returnsOnly(Found->Field);
  QualType T = Found->Field->getType();
  Plan.message_at = Found->Offset;
  if (T->isRecordType() && isStandardError(Table.Naming, T->getAsRecordDecl())) {
    T = Table.Context.getPointerType(Table.Context.CharTy); // It follows the vtable's.
    Plan.message_at += sizeof(void *);
  }
  Plan.message = Table.planPointee(T);
}

} // namespace sensorium
