// Plans for the standard containers. A node's type is often not instantiated where its container
// is, so node layouts are written out here for each library.
#include "clang-plugin/LibraryTypes.h"

#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

constexpr uint32_t Word = 8;

class ContainerPlanner {
public:
  ContainerPlanner(const LibraryType &Subject, bool IsMap)
      : Subject(Subject), Table(Subject.Table), Element(Subject.argument(0)),
        Mapped(IsMap ? Subject.argument(1) : QualType()) {}

  bool hasLayout() const {
    return !Element.isNull() && Table.sizeOf(Element) != 0 &&
           (Mapped.isNull() || Table.sizeOf(Mapped) != 0) && usesPlainPointers();
  }

  MaybePlan array() const {
    const auto Elements = Subject.field({"_M_elems", "__elems_"});
    if (!Elements)
      return std::nullopt;
    abi::Type Plan = holding(
        isTextUnit(Element) || isByte(Element) ? TypeKind::kCharArray : TypeKind::kArray, 0);
    Plan.flags = isByte(Element) ? abi::kIsBytes : 0;
    Plan.count = Subject.arguments()[1].getAsIntegral().getLimitedValue(UINT32_MAX);
    return Plan;
  }

  MaybePlan vector() const {
    const auto First = Subject.field({"_M_start", "__begin_"});
    const auto End = Subject.field({"_M_finish", "__end_", "__size_"});
    MaybePlan Plan =
        counted(Element->isBooleanType() ? TypeKind::kBits : TypeKind::kSpan, First, End);
    if (Plan && End && Element->isBooleanType() && End->Type->isRecordType()) {
      Plan->extent = abi::Extent::kEndPointer;
      Plan->stride = Word;
    }
    return Plan;
  }

  MaybePlan span() const {
    const auto First = Subject.field({"_M_ptr", "_M_array", "__data_", "__begin_"});
    if (const auto Length = Subject.field({"_M_extent_value", "_M_len", "__size_"}))
      return counted(TypeKind::kSpan, First, Length);
    if (!First || Subject.arguments().size() != 2)
      return std::nullopt;
    abi::Type Plan = holding(TypeKind::kSpan, First->Offset);
    Plan.count = Subject.arguments()[1].getAsIntegral().getLimitedValue(UINT32_MAX);
    return Plan;
  }

  MaybePlan deque() const {
    const uint32_t Size = Table.sizeOf(Element);
    if (const auto Start = Subject.field({"_M_start"})) {
      abi::Type Plan = holding(TypeKind::kGnuDeque, Start->Offset);
      Plan.count = std::max(512 / Size, 1U);
      return Plan;
    }
    const auto Start = Subject.field({"__start_"});
    MaybePlan Plan =
        counted(TypeKind::kLibcxxDeque, Subject.field({"__begin_"}), Subject.field({"__size_"}));
    if (!Plan || !Start)
      return std::nullopt;
    Plan->next_at = Start->Offset;
    Plan->count = Size < 256 ? 4096 / Size : 16;
    return Plan;
  }

  // libstdc++'s links are next and previous, libc++'s the other way round.
  MaybePlan list() const {
    MaybePlan Plan = counted(TypeKind::kLinked, Subject.field({"_M_node", "__end_"}),
                             Subject.field({"_M_size", "__size_alloc_", "__size_"}));
    if (Plan) {
      Plan->next_at = Subject.field({"_M_node"}) ? 0 : Word;
      Plan->first_at += Plan->next_at;
      Plan->value_at = valueAfter(2 * Word);
    }
    return Plan;
  }

  MaybePlan forwardList() const {
    const auto Head = Subject.field({"_M_head", "__before_begin_"});
    if (!Head)
      return std::nullopt;
    abi::Type Plan = holding(TypeKind::kLinked, Head->Offset);
    Plan.extent = abi::Extent::kUnknown;
    Plan.value_at = valueAfter(Word);
    return Plan;
  }

  // libc++ keeps the hash before the value.
  MaybePlan hashed() const {
    MaybePlan Plan =
        counted(TypeKind::kLinked, Subject.field({"_M_before_begin", "__p1_", "__first_node_"}),
                Subject.field({"_M_element_count", "__p2_", "__size_"}));
    if (Plan)
      Plan->value_at = valueAfter(Subject.field({"_M_before_begin"}) ? Word : 2 * Word);
    return Plan;
  }

  // libstdc++'s node is colour, parent, left, right; libc++'s is left, right, parent, colour.
  MaybePlan tree() const {
    const bool IsGnu = Subject.field({"_M_header"}).has_value();
    MaybePlan Plan = counted(TypeKind::kTree, Subject.field({"_M_left", "__begin_node_"}),
                             Subject.field({"_M_node_count", "__pair3_", "__size_"}));
    if (Plan) {
      Plan->next_at = IsGnu ? 2 * Word : 0;
      Plan->right_at = Plan->next_at + Word;
      Plan->parent_at = IsGnu ? Word : 2 * Word;
      Plan->value_at = valueAfter(IsGnu ? 4 * Word : 3 * Word + 1);
    }
    return Plan;
  }

  MaybePlan adaptor() const {
    const auto Inner = Subject.field({"c"});
    if (!Inner || Inner->Offset != 0)
      return std::nullopt;
    const abi::Type Plan = Table.describe(Inner->Type);
    return abi::IsContainer(Plan.kind) ? MaybePlan(Plan) : std::nullopt;
  }

  MaybePlan stack() const {
    MaybePlan Plan = adaptor();
    if (!Plan || Plan->kind == TypeKind::kBits)
      return std::nullopt;
    Plan->flags |= abi::kFromBack;
    if (Plan->kind == TypeKind::kLinked) {
      Plan->first_at = Plan->first_at - Plan->next_at + (Plan->next_at ^ Word);
      Plan->next_at ^= Word;
    }
    return Plan;
  }

private:
  bool usesPlainPointers() const {
    for (const NamedDecl *D : Subject.Record->lookup(&Table.Context.Idents.get("pointer")))
      if (const auto *Alias = dyn_cast<TypedefNameDecl>(D))
        return Alias->getUnderlyingType()->isPointerType() || Element->isBooleanType();
    return true;
  }

  uint32_t valueAfter(uint32_t Links) const {
    return llvm::alignTo(Links, std::max(Table.alignmentOf(Element),
                                         Mapped.isNull() ? 1 : Table.alignmentOf(Mapped)));
  }

  abi::Type holding(TypeKind Kind, uint32_t First) const {
    abi::Type Plan = LibraryType::start(Kind, First);
    Plan.element = Table.plan(Element);
    Plan.stride = Table.sizeOf(Element);
    if (!Mapped.isNull()) {
      Plan.mapped = Table.plan(Mapped);
      Plan.mapped_at = llvm::alignTo(Plan.stride, Table.alignmentOf(Mapped));
    }
    return Plan;
  }

  MaybePlan counted(TypeKind Kind, const std::optional<FieldPlace> &First,
                    const std::optional<FieldPlace> &Length) const {
    if (!First || !Length)
      return std::nullopt;
    abi::Type Plan = holding(Kind, First->Offset);
    Subject.setExtent(Plan, *Length);
    return Plan;
  }

  const LibraryType &Subject;
  TypeTable &Table;
  QualType Element;
  QualType Mapped;
};

} // namespace

MaybePlan describeStandardContainer(const LibraryType &Subject, StringRef Name) {
  using Method = MaybePlan (ContainerPlanner::*)() const;
  const Method Plan = llvm::StringSwitch<Method>(Name)
                          .Case("array", &ContainerPlanner::array)
                          .Case("vector", &ContainerPlanner::vector)
                          .Case("span", &ContainerPlanner::span)
                          .Case("initializer_list", &ContainerPlanner::span)
                          .Case("deque", &ContainerPlanner::deque)
                          .Case("list", &ContainerPlanner::list)
                          .Case("forward_list", &ContainerPlanner::forwardList)
                          .Case("set", &ContainerPlanner::tree)
                          .Case("multiset", &ContainerPlanner::tree)
                          .Case("map", &ContainerPlanner::tree)
                          .Case("multimap", &ContainerPlanner::tree)
                          .Case("unordered_set", &ContainerPlanner::hashed)
                          .Case("unordered_multiset", &ContainerPlanner::hashed)
                          .Case("unordered_map", &ContainerPlanner::hashed)
                          .Case("unordered_multimap", &ContainerPlanner::hashed)
                          .Case("queue", &ContainerPlanner::adaptor)
                          .Case("priority_queue", &ContainerPlanner::adaptor)
                          .Case("stack", &ContainerPlanner::stack)
                          .Default(nullptr);
  if (!Plan)
    return std::nullopt;
  const ContainerPlanner Planner(Subject, Name.ends_with("map"));
  return Planner.hasLayout() ? (Planner.*Plan)() : std::nullopt;
}

} // namespace sensorium
