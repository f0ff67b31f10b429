#include "clang-plugin/RecordFields.h"

#include "clang-plugin/ClangVersions.h"

#include "clang/AST/RecordLayout.h"
#include "clang/AST/VTableBuilder.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace sensorium {
namespace {

bool hasLayout(const RecordDecl *Record) {
  return Record && Record->isCompleteDefinition() && !Record->isInvalidDecl();
}

class FieldCollector {
public:
  explicit FieldCollector(TypeTable &Table) : Table(Table), Context(Table.Context) {}

  void addSubobjects(const RecordDecl *Record, int32_t BaseOffsetAt) {
    forEachSubobject(Context, Record, 0, [&](const RecordDecl *Part, uint64_t Offset) {
      // Every test's `this` would show the framework's bookkeeping.
      if (Part == Record || Table.Naming.qualified(Part) != "testing::Test")
        addFields(Part, Part, Offset, BaseOffsetAt);
    });
  }

  // A name that a later class uses again is qualified by its own class.
  SmallVector<abi::Member> members() {
    llvm::StringSet<> Taken;
    SmallVector<abi::Member> Result(Fields.size());
    for (size_t Index = Fields.size(); Index-- > 0;) {
      Field &Next = Fields[Index];
      if (!Taken.insert(Next.Name).second)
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
    const auto *Closure = dyn_cast<CXXRecordDecl>(D->getParent());
    if (!Closure || !Closure->isLambda() || D->getFieldIndex() >= Closure->capture_size())
      return D->getNameAsString();
    const LambdaCapture &Capture = Closure->captures_begin()[D->getFieldIndex()];
    if (Capture.capturesVariable())
      return Capture.getCapturedVar()->getNameAsString();
    return Capture.capturesThis() ? "this" : "";
  }

  void addFields(const RecordDecl *Record, const RecordDecl *Owner, uint64_t Offset,
                 int32_t BaseOffsetAt) {
    for (const FieldDecl *D : Record->fields()) {
      const uint64_t Bit = Context.getFieldOffset(D);
      if (D->isAnonymousStructOrUnion()) {
        addFields(D->getType()->getAsRecordDecl(), Owner, Offset + Bit / 8, BaseOffsetAt);
        continue;
      }
      std::string Name = nameOf(D);
      if (Name.empty())
        continue;
      const unsigned Width =
          D->isBitField() ? std::min<uint64_t>(bitWidth(D), Context.getTypeSize(D->getType())) : 0;
      if (Fields.size() == abi::kMaxMembers || Bit % 8 + Width > 128) {
        HasMore = true;
        continue;
      }
      Fields.push_back({std::move(Name),
                        Owner,
                        {0, Table.plan(D->getType()), Offset + Bit / 8, BaseOffsetAt,
                         static_cast<uint16_t>(Bit % 8), static_cast<uint16_t>(Width)}});
    }
  }

  TypeTable &Table;
  ASTContext &Context;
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

abi::Type describeFields(TypeTable &Table, const RecordDecl *Record) {
  FieldCollector Collector(Table);
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  auto *VTables = Class && Class->getNumVBases() > 0
                      ? dyn_cast<ItaniumVTableContext>(Table.Context.getVTableContext())
                      : nullptr;
  if (VTables) {
    for (const CXXBaseSpecifier &Specifier : Class->vbases()) {
      const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
      Collector.addSubobjects(
          Base,
          static_cast<int32_t>(VTables->getVirtualBaseOffsetOffset(Class, Base).getQuantity()));
    }
  }
  Collector.addSubobjects(Record, 0);
  abi::Type Result{};
  Result.kind = abi::TypeKind::kRecord;
  Result.flags = Collector.HasMore ? abi::kHasMoreMembers : 0;
  if (const CXXDestructorDecl *Destructor = Class ? Class->getDestructor() : nullptr;
      Destructor && Destructor->isUserProvided())
    Result.flags |= abi::kHasDestructor;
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
            Found = {static_cast<uint32_t>(At), D->getType()};
          Level.emplace_back(D->getType()->getAsRecordDecl(), At);
        }
      });
    }
  }
  return Found;
}

} // namespace sensorium
