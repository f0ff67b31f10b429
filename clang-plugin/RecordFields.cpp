#include "clang-plugin/RecordFields.h"

#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/FieldExtents.h"
#include "clang-plugin/TypeViews.h"
#include "clang-plugin/UnionPlans.h"

#include "clang/AST/RecordLayout.h"
#include "clang/AST/VTableBuilder.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace sensorium {
namespace {

bool hasLayout(const RecordDecl *Record) {
  return Record && Record->isCompleteDefinition() && !Record->isInvalidDecl();
}

class FieldCollector {
public:
  FieldCollector(TypeTable &Table, const std::vector<std::string> *Shown)
      : Table(Table), Context(Table.Context), Shown(Shown) {}

  void addSubobjects(const RecordDecl *Record, uint64_t Offset, int32_t BaseOffsetAt) {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
      const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
      for (const CXXBaseSpecifier &Specifier : Class->bases())
        if (const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
            !Specifier.isVirtual())
          addBase(Base, Offset + Layout.getBaseClassOffset(Base).getQuantity(), BaseOffsetAt);
    }
    addFields(Record, Record, Offset, BaseOffsetAt);
  }

  // One that has a plan of its own, such as a container, is shown like a field of its name.
  void addBase(const CXXRecordDecl *Base, uint64_t Offset, int32_t BaseOffsetAt) {
    // Every test's `this` would show the framework's bookkeeping.
    if (!hasLayout(Base) || Table.Naming.qualified(Base) == "testing::Test")
      return;
    const MaybePlan Own = Base->isEmpty() ? std::nullopt : describeLibraryType(Table, Base);
    if (!Own || Own->kind == abi::TypeKind::kOpaque)
      addSubobjects(Base, Offset, BaseOffsetAt);
    else if (Shown || Fields.size() == abi::kMaxMembers)
      HasMore = true;
    else
      Fields.push_back({Base->getNameAsString(),
                        Base,
                        {0, Table.plan(typeOf(Base)), Offset, BaseOffsetAt, 0, 0}});
  }

  // A name that a later class uses again is qualified by its own class.
  SmallVector<abi::Member> members() {
    llvm::StringSet<> Taken;
    SmallVector<abi::Member> Result(Fields.size());
    for (size_t Index = Fields.size(); Index-- > 0;) {
      Field &Next = Fields[Index];
      if (!Next.Name.empty() && !Taken.insert(Next.Name).second)
        Next.Name = Next.Owner->getNameAsString() + "::" + Next.Name;
      Result[Index] = Next.Member;
      Result[Index].name = Table.text(Next.Name);
    }
    return Result;
  }

  bool HasMore = false;

private:
  struct Field {
    std::string Name;
    const RecordDecl *Owner;
    abi::Member Member;
  };

  static std::string nameOf(const FieldDecl *D) {
    // As libstdc++ and libc++ name the text of std::runtime_error and std::logic_error.
    if (D->getName() == "_M_msg" ||
        (D->getName() == "__imp_" && D->getParent()->getName().ends_with("_error")))
      return "message";
    const auto *Closure = dyn_cast<CXXRecordDecl>(D->getParent());
    if (!Closure || !Closure->isLambda() || D->getFieldIndex() >= Closure->capture_size())
      return D->getNameAsString();
    const LambdaCapture &Capture = Closure->captures_begin()[D->getFieldIndex()];
    if (Capture.capturesVariable())
      return Capture.getCapturedVar()->getNameAsString();
    return Capture.capturesThis() ? "this" : "";
  }

  bool isShown(const FieldDecl *D) const {
    if (!Shown || !D->isAnonymousStructOrUnion())
      return !Shown || llvm::is_contained(*Shown, D->getName());
    return llvm::any_of(D->getType()->getAsRecordDecl()->fields(),
                        [&](const FieldDecl *Inner) { return isShown(Inner); });
  }

  abi::TableRef planOf(const FieldDecl *D) {
    if (const abi::TableRef WithExtent = planWithExtent(Table, D))
      return WithExtent;
    const RecordDecl *Union = D->getType()->getAsRecordDecl();
    if (!hasLayout(Union) || !Union->isUnion() || describeLibraryType(Table, Union))
      return Table.plan(D->getType());
    return Table.add(D->getType(), describeUnion(Table, Union, D));
  }

  void addFields(const RecordDecl *Record, const RecordDecl *Owner, uint64_t Offset,
                 int32_t BaseOffsetAt) {
    for (const FieldDecl *D : Record->fields()) {
      const uint64_t Bit = Context.getFieldOffset(D);
      const bool IsAnonymousUnion = D->isAnonymousStructOrUnion() && D->getType()->isUnionType();
      if (D->isAnonymousStructOrUnion() && !IsAnonymousUnion) {
        addFields(D->getType()->getAsRecordDecl(), Owner, Offset + Bit / 8, BaseOffsetAt);
        continue;
      }
      std::string Name = nameOf(D);
      // A mock has such a field for each of its methods.
      if ((Name.empty() && !IsAnonymousUnion) || StringRef(Name).starts_with("gmock"))
        continue;
      const unsigned Width =
          D->isBitField() ? std::min<uint64_t>(bitWidth(D), Context.getTypeSize(D->getType())) : 0;
      if (Fields.size() == abi::kMaxMembers || Bit % 8 + Width > 128 || !isShown(D)) {
        HasMore = true;
        continue;
      }
      Fields.push_back({std::move(Name),
                        Owner,
                        {0, planOf(D), Offset + Bit / 8, BaseOffsetAt,
                         static_cast<uint16_t>(Bit % 8), static_cast<uint16_t>(Width)}});
    }
  }

  TypeTable &Table;
  ASTContext &Context;
  const std::vector<std::string> *Shown; // Null for all.
  SmallVector<Field> Fields;
};

} // namespace

void forEachSubobject(ASTContext &Context, const RecordDecl *Record, uint64_t Offset,
                      llvm::function_ref<void(const RecordDecl *, uint64_t)> Visit) {
  if (!hasLayout(Record))
    return;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
    for (const CXXBaseSpecifier &Specifier : Class->bases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      if (!Specifier.isVirtual())
        forEachSubobject(Context, Base, Offset + Layout.getBaseClassOffset(Base).getQuantity(),
                         Visit);
    }
  }
  Visit(Record, Offset);
}

// One that is only declared here may be `= default` where it is defined, and then has no probes.
static bool hasWrittenBody(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  const FunctionDecl *Definition = (Pattern ? Pattern : &Function)->getDefinition();
  return Definition && Definition->isUserProvided() && !Definition->isDefaulted();
}

abi::Type describeFields(TypeTable &Table, const RecordDecl *Record) {
  FieldCollector Collector(Table, declaredFields(Table, Record));
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  auto *VTables = Class && Class->getNumVBases() > 0
                      ? dyn_cast<ItaniumVTableContext>(Table.Context.getVTableContext())
                      : nullptr;
  if (VTables) {
    for (const CXXBaseSpecifier &Specifier : Class->vbases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      Collector.addBase(
          Base, 0,
          static_cast<int32_t>(VTables->getVirtualBaseOffsetOffset(Class, Base).getQuantity()));
    }
  }
  Collector.addSubobjects(Record, 0, 0);
  abi::Type Result{};
  Result.kind = abi::TypeKind::kRecord;
  Result.flags = Collector.HasMore ? abi::kHasMoreMembers : 0;
  if (const CXXDestructorDecl *Destructor = Class ? Class->getDestructor() : nullptr;
      Destructor && hasWrittenBody(*Destructor))
    Result.flags |= abi::kHasDestructor;
  if (Class && Class->isPolymorphic() && !Class->isEffectivelyFinal()) {
    Result.flags |= abi::kIsPolymorphic;
    const std::string Name = Table.typeInfoName(typeOf(Class));
    Result.class_hash = static_cast<uint32_t>(abi::ClassHash(Name.data(), Name.size()));
  }
  Result.count = llvm::xxh3_64bits(Table.Naming.qualified(Record));
  Table.setMembers(Result, Collector.members());
  return Result;
}

const RecordDecl *familyOf(ASTContext &Context, const RecordDecl *Record) {
  const RecordDecl *Family = nullptr;
  forEachSubobject(Context, Record, 0, [&](const RecordDecl *Part, uint64_t Offset) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Part);
    if (!Family && Offset == 0 && !(Class && Class->isEmpty()))
      Family = Part;
  });
  return Family ? Family : Record;
}

std::optional<FieldPlace> findField(ASTContext &Context, const RecordDecl *Record,
                                    ArrayRef<StringRef> Names) {
  constexpr int DeepestLevel = 6;
  SmallVector<std::pair<const RecordDecl *, uint64_t>> Level = {{Record, 0}};
  std::optional<FieldPlace> Found;
  for (int Depth = 0; Depth < DeepestLevel && !Found; ++Depth) {
    for (const auto &[Holder, HolderOffset] : std::exchange(Level, {})) {
      forEachSubobject(Context, Holder, HolderOffset, [&](const RecordDecl *Part, uint64_t Offset) {
        for (const FieldDecl *D : Part->fields()) {
          const uint64_t At = Offset + Context.getFieldOffset(D) / 8;
          if (!Found && llvm::is_contained(Names, D->getName()))
            Found = {static_cast<uint32_t>(At), D->getType(), D->isBitField()};
          Level.emplace_back(D->getType()->getAsRecordDecl(), At);
        }
      });
    }
  }
  return Found;
}

} // namespace sensorium
