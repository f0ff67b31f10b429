// Plans for Qt's strings and containers. Qt 6 keeps a pointer and a size in the object. Qt 5 keeps
// them behind `d`, in a header whose type is often not instantiated and whose layout is frozen, so
// its offsets are written out here.
#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/LibraryTypes.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

abi::Type behindPointer(abi::TableRef Header) {
  abi::Type Plan = LibraryType::start(TypeKind::kWrapper, 0);
  Plan.flags = abi::kIsIndirect;
  Plan.element = Header;
  return Plan;
}

// `Header` is read where `d` points, and has the name of the type itself.
abi::Type qt5Header(const LibraryType &Subject, abi::Type Header, int32_t SizeAt) {
  Header.extent_at = SizeAt;
  Header.extent_size = sizeof(int32_t);
  if (Header.extent == abi::Extent::kFixed)
    Header.extent = abi::Extent::kCounted;
  return behindPointer(Subject.Table.add(typeOf(Subject.Record), Header));
}

// A string if `Element` is null.
MaybePlan qtArray(const LibraryType &Subject, QualType Element, uint32_t Stride) {
  if (Stride == 0)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(Element.isNull() ? TypeKind::kText : TypeKind::kSpan, 0);
  Plan.stride = Stride;
  Plan.element = Element.isNull() ? 0 : Subject.Table.plan(Element);
  const auto Data = Subject.field({"ptr", "m_data"});
  const auto Size = Subject.field({"size", "m_size"});
  if (Data && Size) {
    Plan.first_at = Data->Offset;
    Subject.setExtent(Plan, *Size);
    return Plan;
  }
  Plan.start = abi::Start::kOffset;
  Plan.first_at = 16;
  return qt5Header(Subject, Plan, 4);
}

// Nothing unless this unit has asked QTypeInfo<Element>.
std::optional<bool> isKeptOnHeap(const LibraryType &Subject, QualType Element) {
  ASTContext &Context = Subject.Table.Context;
  auto *Template = Subject.Record->getDeclContext()
                       ->getRedeclContext()
                       ->lookup(&Context.Idents.get("QTypeInfo"))
                       .find_first<ClassTemplateDecl>();
  void *Position = nullptr;
  const CXXRecordDecl *Info =
      Template ? Template->findSpecialization({TemplateArgument(Element)}, Position) : nullptr;
  if (!Info || !Info->hasDefinition())
    return std::nullopt;
  bool IsOnHeap = false;
  for (const char *Name : {"isLarge", "isStatic"}) {
    const auto *Flag = Info->lookup(&Context.Idents.get(Name)).find_first<EnumConstantDecl>();
    if (!Flag)
      return std::nullopt;
    IsOnHeap |= Flag->getInitVal() != 0;
  }
  return IsOnHeap;
}

// An array of words, each an element or a pointer to one.
MaybePlan qt5List(const LibraryType &Subject, QualType Element) {
  TypeTable &Table = Subject.Table;
  const std::optional<bool> IsOnHeap = Table.sizeOf(Element) > sizeof(void *) ? true
                                       : Element->isArithmeticType() || Element->isPointerType()
                                           ? false
                                           : isKeptOnHeap(Subject, Element);
  if (!IsOnHeap)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(TypeKind::kSpan, 16);
  Plan.start = abi::Start::kBeginIndex;
  Plan.next_at = 8;
  Plan.extent = abi::Extent::kEndIndex;
  Plan.stride = sizeof(void *);
  Plan.element = Table.plan(Element);
  if (*IsOnHeap)
    Plan.element = Table.add(Element, behindPointer(Plan.element));
  return qt5Header(Subject, Plan, 12);
}

// Its nodes are parent, left, right, key and value.
MaybePlan qt5Map(const LibraryType &Subject) {
  TypeTable &Table = Subject.Table;
  const QualType Key = Subject.argument(0);
  const QualType Mapped = Subject.argument(1);
  if (Table.sizeOf(Key) == 0 || Table.sizeOf(Mapped) == 0)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(TypeKind::kTree, 32);
  Plan.next_at = 8;
  Plan.right_at = 16;
  Plan.element = Table.plan(Key);
  Plan.mapped = Table.plan(Mapped);
  Plan.value_at = llvm::alignTo(24, Table.alignmentOf(Key));
  Plan.mapped_at =
      llvm::alignTo(Plan.value_at + Table.sizeOf(Key), Table.alignmentOf(Mapped)) - Plan.value_at;
  return qt5Header(Subject, Plan, 4);
}

// A std::map behind a shared pointer.
MaybePlan qt6Map(const LibraryType &Subject, const FieldPlace &Shared) {
  TypeTable &Table = Subject.Table;
  const auto Pointer = findField(Table.Context, Shared.Type->getAsRecordDecl(), {"d"});
  const auto Map = Pointer && Pointer->Type->isPointerType()
                       ? findField(Table.Context, Pointer->Type->getPointeeCXXRecordDecl(), {"m"})
                       : std::nullopt;
  if (!Map)
    return std::nullopt;
  abi::Type Plan = Table.describe(Map->Type);
  if (Plan.kind != TypeKind::kTree)
    return std::nullopt;
  Plan.first_at += Map->Offset;
  Plan.extent_at += static_cast<int32_t>(Map->Offset);
  return behindPointer(Table.add(typeOf(Subject.Record), Plan));
}

} // namespace

MaybePlan describeQtType(const LibraryType &Subject, StringRef Name) {
  if (llvm::is_contained({"QLatin1String", "QLatin1StringView", "QByteArrayView", "QStringView"},
                         Name))
    return Subject.field({"m_data"}) ? qtArray(Subject, {}, Name == "QStringView" ? 2 : 1)
                                     : std::nullopt;
  const auto Shared = Subject.field({"d"});
  if (!Shared)
    return std::nullopt;
  const bool IsQt5 = Shared->Type->isPointerType();
  if (Name == "QString" || Name == "QByteArray")
    return qtArray(Subject, {}, Name == "QString" ? 2 : 1);
  if (llvm::is_contained({"QStringList", "QStack", "QQueue"}, Name) &&
      !cast<CXXRecordDecl>(Subject.Record)->bases().empty()) {
    const CXXRecordDecl *Base =
        cast<CXXRecordDecl>(Subject.Record)->bases_begin()->getType()->getAsCXXRecordDecl();
    return describeQtType({Subject.Table, Base}, Base->getName());
  }
  const QualType Element = Subject.argument(0);
  if (Element.isNull())
    return std::nullopt;
  if (Name == "QMap")
    return IsQt5 ? qt5Map(Subject) : qt6Map(Subject, *Shared);
  if (Name == "QList" && IsQt5)
    return Subject.Table.sizeOf(Element) == 0 ? std::nullopt : qt5List(Subject, Element);
  return Name == "QList" || Name == "QVector"
             ? qtArray(Subject, Element, Subject.Table.sizeOf(Element))
             : std::nullopt;
}

} // namespace sensorium
