#include "clang-plugin/FunctionPlans.h"

#include "clang-plugin/ArgumentPlans.h"
#include "clang-plugin/BranchOutline.h"
#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/ClassPlans.h"
#include "clang-plugin/FocusPlans.h"
#include "clang-plugin/Names.h"
#include "clang-plugin/Signatures.h"
#include "clang-plugin/SourceDigests.h"
#include "clang-plugin/SourceFiles.h"
#include "clang-plugin/TestFiles.h"
#include "clang-plugin/TypeTable.h"
#include "clang-plugin/UnionPlans.h"
#include "llvm-pass/Tags.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace sensorium {
namespace {

template <typename T> void appendBytes(std::string &Out, const T &Value) {
  Out.append(reinterpret_cast<const char *>(&Value), sizeof Value);
}

// A lambda without captures has nothing behind `this`.
const CXXMethodDecl *withCapturedThis(const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!Method || !Method->isImplicitObjectMemberFunction())
    return nullptr;
  return Method->getParent()->isLambda() && Method->getParent()->field_empty() ? nullptr : Method;
}

bool mayChangeBehind(QualType T) {
  if (!T->isPointerType() && !T->isReferenceType())
    return false;
  const QualType Pointee = T->getPointeeType();
  if (Pointee->isIncompleteType() || Pointee->isFunctionType())
    return false;
  const CXXRecordDecl *Class = Pointee->getAsCXXRecordDecl();
  if (!Class)
    return !Pointee.isConstQualified();
  // A lambda's call operator is const although it writes through what it captured by reference.
  return !Pointee.isConstQualified() || Class->hasMutableFields() || Class->isLambda();
}

abi::Role roleOf(const FunctionDecl *Function) {
  if (isa<CXXConstructorDecl>(Function))
    return abi::Role::kConstructor;
  if (isa<CXXDestructorDecl>(Function))
    return abi::Role::kDestructor;
  return isa<CoroutineBodyStmt>(Function->getBody()) ? abi::Role::kCoroutine : abi::Role::kFunction;
}

std::string spelled(ArrayRef<const FieldDecl *> Fields) {
  std::string Names;
  for (const FieldDecl *Field : Fields)
    Names += " " + Field->getNameAsString() + " ";
  return Names;
}

// Without its white space, so that another indentation or line ending is no edit.
uint32_t hashOfText(const FunctionDecl *Function) {
  const SourceManager &Sources = Function->getASTContext().getSourceManager();
  const StringRef Text = Lexer::getSourceText(Sources.getExpansionRange(Function->getSourceRange()),
                                              Sources, Function->getASTContext().getLangOpts());
  uint32_t Hash = 0;
  for (const char Byte : Text)
    if (!llvm::isSpace(Byte))
      Hash = llvm::djbHash(StringRef(&Byte, 1), Hash);
  return Hash;
}

class FunctionPlanner {
public:
  FunctionPlanner(ASTContext &Context, const Options &Opts, ArrayRef<TracedFunction> Functions)
      : Context(Context), Naming(Context), Table(Context, Naming, Opts.TypeViews),
        Tests(Opts.Root) {
    for (const TracedFunction &Traced : Functions) {
      Arguments.add(Traced.Definition, Traced.Pointers);
      llvm::append_range(Table.TaggedUses, Traced.Unions.Tagged);
    }
  }

  void add(uint64_t Index, const TracedFunction &Traced, IsTracedFn IsTraced) {
    const FunctionDecl *Function = Traced.Definition;
    const std::string Name = Naming.qualified(Function);
    abi::Function Plan{};
    Plan.role = roleOf(Function);
    const SmallVector<abi::Slot> Parameters = parameters(Function, Plan);
    Plan.size = llvm::alignTo(sizeof Plan + Parameters.size() * sizeof(abi::Slot) + Name.size() + 1,
                              sizeof(uint64_t));
    Plan.file = Table.text(Traced.File);
    Plan.line = Context.getSourceManager().getPresumedLineNumber(homeOf(Function, IsTraced));
    Plan.file_digest =
        Table.text(Digests.of(Context.getSourceManager(), locationOf(Function), Traced.File));
    const std::string Signature = signatureOf(Naming, Function);
    Plan.signature = Table.text(Signature);
    Plan.is_overloaded = !Signature.empty() && isOverloaded(Function);
    const SmallVector<abi::UnionUse> Unions = planUnionUses(Naming, Traced.Unions);
    Plan.union_uses = Table.array(ArrayRef(Unions));
    Plan.union_use_count = std::min<size_t>(Unions.size(), UINT16_MAX);
    Plan.text_hash = hashOfText(Function);
    Plan.is_main = Function->isMain();
    Plan.is_in_test_file = Tests.contains(Traced.File);
    const UsedNames Used = Traced.Focus ? Traced.NamesUsed : namesUsedBy(Function);
    Plan.fields_used = Table.text(Used.Words);
    Table.BoundedFields.insert(Used.BoundedFields.begin(), Used.BoundedFields.end());
    Plan.branches = Table.text(Traced.Focus ? Traced.Branches : outlineOfBranches(Function));
    Plan.parameter_count = Parameters.size();
    // A coroutine's declaration gives its handle's type. Its value goes to its promise, unread.
    if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(Function->getBody())) {
      const CXXRecordDecl *Promise = Coroutine->getPromiseDecl()->getType()->getAsCXXRecordDecl();
      if (Promise->hasMemberName(&Context.Idents.get("return_value")))
        Plan.result = slot("", Context.VoidTy, 0);
    } else if (!Function->getReturnType()->isVoidType()) {
      Plan.result = slot("", Function->getReturnType(), 0);
    }

    SmallVector<tags::Mark> Marks(Traced.Marks.begin(), Traced.Marks.end());
    ArrayRef<tags::MarkerMeaning> Meanings;
    if (Traced.Focus) {
      Plan.focus = planFocus(*Traced.Focus, Parameters, Table);
      Meanings = Traced.Focus->Meanings;
    } else {
      Marks = findMarks(Function, Naming, IsTraced);
    }
    appendBytes(Entries,
                tags::Entry{static_cast<uint32_t>(Index), static_cast<uint32_t>(Marks.size()),
                            Meanings.size(),
                            llvm::xxh3_64bits(Plan.is_overloaded ? Name + Signature : Name)});
    for (const tags::Mark &Mark : Marks)
      appendBytes(Entries, Mark);
    for (const tags::MarkerMeaning &Meaning : Meanings)
      appendBytes(Entries, Meaning);
    const size_t Start = Entries.size();
    appendBytes(Entries, Plan);
    for (const abi::Slot &Parameter : Parameters)
      appendBytes(Entries, Parameter);
    Entries += Name;
    Entries.resize(Start + Plan.size);
  }

  TypeTable &table() { return Table; }

  std::string finish() {
    const std::string &Types = Table.finish();
    std::string Result;
    appendBytes(Result, tags::PlansHeader{tags::Version, Context.getLangOpts().CPlusPlus != 0,
                                          static_cast<uint32_t>(Types.size())});
    return Result + Types + Entries;
  }

private:
  abi::Slot slot(StringRef Name, QualType T, uint32_t Flags) {
    const uint32_t Size = Table.sizeOf(T);
    if (T->isReferenceType() ||
        (T->isScalarType() && !T->isAnyComplexType() && Size != 0 && Size <= sizeof(uint64_t)))
      Flags |= abi::kInWord;
    return {Table.text(Name), Table.plan(T), Flags};
  }

  SmallVector<abi::Slot> parameters(const FunctionDecl *Function, abi::Function &Plan) {
    const abi::Role Role = Plan.role;
    // By a coroutine's end, what its arguments pointed at may be long gone.
    const auto outFlag = [&](QualType T) -> uint32_t {
      return Role != abi::Role::kCoroutine && mayChangeBehind(T) ? uint32_t{abi::kIsOut} : 0;
    };
    SmallVector<abi::Slot> Slots;
    if (const CXXMethodDecl *Method = withCapturedThis(Function)) {
      const QualType This = Method->getThisType();
      Slots.push_back(slot("this", This, abi::kIsThis | outFlag(This)));
    }
    const auto Captured = capturedParameters(Function);
    const size_t First = Slots.size();
    SmallVector<abi::Range> Ranges;
    for (const auto &[Parameter, Name] : Captured) {
      abi::Slot &Slot =
          Slots.emplace_back(slot(Name, Parameter->getType(), outFlag(Parameter->getType())));
      if (Role == abi::Role::kCoroutine)
        continue;
      const ArgumentPlan &Argument = Arguments.plan(Function, Parameter->getFunctionScopeIndex());
      const size_t Bound =
          llvm::find_if(Captured,
                        [&](const auto &Other) { return Other.first == Argument.Bound; }) -
          Captured.begin();
      if (Argument.Range && (!Argument.Bound || Bound < Captured.size())) {
        Ranges.push_back({static_cast<uint8_t>(Slots.size() - 1),
                          static_cast<uint8_t>(First + Bound), *Argument.Range, Argument.IsGuessed,
                          Argument.Count});
        if (!Parameter->getType()->getPointeeType().isConstQualified())
          Slot.flags |= abi::kIsOut; // Also behind a `void*`.
      }
      Slot.flags |= Argument.Flags;
      Slot.overwritten = Table.text(spelled(Argument.Overwritten.getArrayRef()));
    }
    Plan.ranges = Table.array(ArrayRef(Ranges));
    Plan.range_count = Ranges.size();
    return Slots;
  }

  ASTContext &Context;
  Names Naming;
  TypeTable Table;
  TestFiles Tests;
  ArgumentPlanner Arguments;
  SourceDigests Digests;
  std::string Entries;
};

} // namespace

bool mayBeEmitted(ASTContext &Context, const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return Function->isUsed() || Function->isReferenced() ||
         (Method && (Method->isVirtual() || Method->getParent()->isLambda())) ||
         Context.DeclMustBeEmitted(Function);
}

SourceLocation locationOf(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  return (Pattern ? Pattern : Function)->getLocation();
}

SmallVector<std::pair<ParmVarDecl *, std::string>>
capturedParameters(const FunctionDecl *Function) {
  SmallVector<std::pair<ParmVarDecl *, std::string>> Result;
  llvm::StringMap<unsigned> Uses;
  for (ParmVarDecl *Parameter : Function->parameters()) {
    if (Parameter->getIdentifier() && Result.size() + 1 < abi::kMaxParameters) {
      Result.emplace_back(Parameter, Parameter->getName());
      ++Uses[Parameter->getName()];
    }
  }
  llvm::StringMap<unsigned> Seen;
  for (auto &[Parameter, Name] : Result)
    if (Uses[Name] > 1) // The elements of a pack share its name.
      Name += "[" + std::to_string(Seen[Name]++) + "]";
  return Result;
}

VarDecl *makePlansVariable(ASTContext &Context, const Options &Opts,
                           ArrayRef<TracedFunction> Functions,
                           ArrayRef<const CXXRecordDecl *> MadeUnseen,
                           ArrayRef<const CXXConstructorDecl *> UsedConstructors,
                           IsTracedFn IsTraced) {
  FunctionPlanner Planner(Context, Opts, Functions);
  for (const auto &[Index, Traced] : llvm::enumerate(Functions))
    if (mayBeEmitted(Context, Traced.Definition))
      Planner.add(Index, Traced, IsTraced);
  TypeTable &Table = Planner.table();
  Table.setHead(MadeUnseen, planClasses(Table, UsedConstructors, Functions, IsTraced));
  const std::string Bytes = Planner.finish();

  const QualType Array =
      Context.getConstantArrayType(Context.CharTy.withConst(), llvm::APInt(64, Bytes.size() + 1),
                                   nullptr, ArraySizeModifier::Normal, 0);
  auto *Variable =
      VarDecl::Create(Context, Context.getTranslationUnitDecl(), {}, {},
                      &Context.Idents.get(tags::PlansVariable), Array, nullptr, SC_Static);
  Variable->setInit(StringLiteral::Create(Context, Bytes, StringLiteralKind::Ordinary, false, Array,
                                          SourceLocation()));
  Variable->addAttr(UsedAttr::CreateImplicit(Context));
  Variable->addAttr(NoDebugAttr::CreateImplicit(Context));
  Variable->addAttr(symbolName(Context, tags::PlansVariable));
  return Variable;
}

} // namespace sensorium
