// Names choose the pair, which is marked as a guess unless the unit's code uses the two together.
// A number goes with a field if it names that field, as `key_len` does, or if
// it is a plain `len` and the field is plainly the record's content.
#include "clang-plugin/FieldExtents.h"

#include "clang-plugin/BoundNames.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

const FieldDecl *fieldNamed(const RecordDecl *Record, ArrayRef<StringRef> Names) {
  for (const FieldDecl *Field : Record->fields())
    if (llvm::is_contained(Names, plainName(Field->getName())))
      return Field;
  return nullptr;
}

// A pointer to a node is the head of a list, however many nodes are counted.
bool isListNode(QualType T) {
  const RecordDecl *Record = T->getAsRecordDecl();
  return Record && llvm::any_of(Record->fields(), [&](const FieldDecl *Field) {
           return Field->getType()->isPointerType() &&
                  Field->getType()->getPointeeType()->getAsRecordDecl() == Record;
         });
}

class ExtentFinder {
public:
  ExtentFinder(const FieldDecl *Field, QualType Element)
      : Field(Field), Record(Field->getParent()), Element(Element) {}

  // What gives the extent, and its kind.
  std::pair<const FieldDecl *, Measure> bound() const {
    const auto [Number, Kind] = number();
    if (Kind == Measure::Capacity && cursor())
      return {cursor(), Measure::Length};
    return Number ? std::pair(Number, Kind) : std::pair(end(), Measure::Length);
  }

  // The surest measure, and its kind.
  std::pair<const FieldDecl *, Measure> number() const {
    const FieldDecl *Best = nullptr;
    std::tuple<bool, bool, Measure> BestRank;
    for (const FieldDecl *Number : Record->fields()) {
      const BoundName Name =
          canBeLength(Number) ? boundName(Number->getName(), Field->getName()) : BoundName{};
      const std::tuple Rank(Name.Kind > Measure::Size, Name.NamesPointer, Name.Kind);
      if (Name.Kind != Measure::None && (Name.NamesPointer || isContent(Number, Name.Kind)) &&
          Rank > BestRank)
        std::tie(Best, BestRank) = std::tie(Number, Rank);
    }
    return {Best, std::get<Measure>(BestRank)};
  }

  const FieldDecl *end() const {
    if (!Field->getType()->isPointerType() || !Element->isScalarType() ||
        !llvm::is_contained({"begin", "start", "cur", "cursor", "pos", "p", "ptr", "data"},
                            plainName(Field->getName())))
      return nullptr;
    const FieldDecl *End = fieldNamed(Record, {"end", "limit"});
    return End && Field->getASTContext().hasSameType(End->getType(), Field->getType()) ? End
                                                                                       : nullptr;
  }

  // How far a writer has come.
  const FieldDecl *cursor() const {
    const FieldDecl *Cursor = fieldNamed(Record, {"pos", "position", "offset", "off", "written"});
    return Cursor && canBeLength(Cursor) && !Element.isConstQualified() ? Cursor : nullptr;
  }

private:
  bool isContent(const FieldDecl *Number, Measure Kind) const {
    const auto IsData = [](const FieldDecl *Other) {
      return !Other->getType()->isArithmeticType() && isDataName(Other->getName());
    };
    // The elements of a ring do not start at its first.
    if (fieldNamed(Record, {"head", "tail", "front", "rear"}))
      return false;
    const bool IsNeighbour = Number->getFieldIndex() == Field->getFieldIndex() + 1 ||
                             Number->getFieldIndex() + 1 == Field->getFieldIndex();
    const auto Rivals = llvm::count_if(Record->fields(), IsData);
    if (IsData(Field))
      return Rivals == 1 || IsNeighbour;
    return Rivals == 0 && Kind == Measure::Length &&
           llvm::is_contained({"text", "start", "begin", "s", "string", "line", "lexeme", "value",
                               "message", "msg", "body"},
                              plainName(Field->getName())) &&
           (isLetter(Element) || isByte(Element));
  }

  const FieldDecl *Field;
  const RecordDecl *Record;
  QualType Element;
};

QualType elementOf(const FieldDecl *Field) {
  const QualType T = Field->getType();
  if (const ArrayType *Array = Field->getASTContext().getAsConstantArrayType(T))
    return Array->getElementType();
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(T->getAsRecordDecl());
  if (!Class || !Class->isInStdNamespace())
    return T->isPointerType() ? T->getPointeeType() : QualType();
  if (Class->getName() != "array" && Class->getName() != "unique_ptr")
    return {};
  const QualType Held = Class->getTemplateArgs()[0].getAsType();
  if (Class->getName() == "array")
    return Held;
  return Held->isArrayType() ? Field->getASTContext().getAsArrayType(Held)->getElementType()
                             : QualType();
}

} // namespace

const FieldDecl *boundOf(const FieldDecl *Field) {
  const QualType Element = elementOf(Field);
  if (Element.isNull())
    return nullptr;
  const auto [Bound, Kind] = ExtentFinder(Field, Element).bound();
  return Kind == Measure::Capacity ? nullptr : Bound;
}

abi::TableRef planWithExtent(TypeTable &Table, const FieldDecl *Field) {
  const QualType Element = elementOf(Field);
  if (Element.isNull() || Field->getParent()->isUnion() || isListNode(Element) ||
      (!Element->isVoidType() && Table.sizeOf(Element) == 0))
    return 0;
  const ExtentFinder Finder(Field, Element);
  const auto [Bound, Kind] = Finder.bound();
  // What has room for so many need not hold them.
  const bool IsRoom = Kind == Measure::Capacity || Finder.cursor() ||
                      (Kind == Measure::Size && !Element.isConstQualified() &&
                       isBufferName(Field->getName()) && Field->getType()->isPointerType());
  const bool StopsAtNul = IsRoom && Bound != Finder.cursor() && isTextUnit(Element) &&
                          (isLetter(Element) || Kind == Measure::Capacity);
  if (!Bound || (Kind == Measure::Capacity && !isLetter(Element)) ||
      (Element->isVoidType() && Kind == Measure::Count))
    return 0;

  abi::Type Plan = Table.describe(Field->getType());
  if (Plan.kind == TypeKind::kPointer) {
    const uint32_t FirstAt = Plan.first_at;
    Plan = Table.rawPointerTo(Element, abi::kCostsNoHop);
    Plan.first_at = FirstAt;
  }
  if (Plan.stride == 0)
    return 0;
  Plan.flags |= (StopsAtNul ? abi::kStopsAtNul : 0) |
                (Plan.kind == TypeKind::kArray ? abi::kPartlyFilled : 0) |
                (Table.BoundedFields.contains(Field) ? 0 : abi::kIsGuessed);
  Plan.extent =
      Bound->getType()->isPointerType() ? abi::Extent::kEndPointer : abi::Extent::kCounted;
  Plan.extent_size = Table.sizeOf(Bound->getType());
  Plan.extent_at = static_cast<int32_t>(Table.Context.getFieldOffset(Bound) / 8 -
                                        Table.Context.getFieldOffset(Field) / 8);
  return Table.add(Field->getType(), Plan);
}

} // namespace sensorium
