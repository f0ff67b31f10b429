#include "clang-plugin/TypeViews.h"

#include "clang-plugin/UnionPlans.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

const abi::TypeView *viewOf(Names &Naming, ArrayRef<abi::TypeView> Views,
                            const RecordDecl *Record) {
  if (Views.empty())
    return nullptr;
  const std::string Template = "::" + Naming.templateName(Record);
  const std::string Instance = "::" + Naming.qualified(Record);
  for (const abi::TypeView &View : Views) {
    const std::string Suffix = "::" + View.type;
    if (StringRef(Template).ends_with(Suffix) || StringRef(Instance).ends_with(Suffix))
      return &View;
  }
  return nullptr;
}

const abi::TypeView *viewOf(TypeTable &Table, const RecordDecl *Record) {
  return viewOf(Table.Naming, Table.TypeViews, Record);
}

std::nullopt_t reportView(TypeTable &Table, const RecordDecl *Record, const Twine &Fault) {
  DiagnosticsEngine &Diagnostics = Table.Context.getDiagnostics();
  Diagnostics.Report(
      Record->getLocation(),
      Diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                  "sensorium: the description of '%0' does not fit: %1; correct it "
                                  "in sensorium.toml or --type-view"))
      << Table.Naming.qualified(Record) << Fault.str();
  return std::nullopt;
}

// With those of its bases and of its anonymous members.
void collectNames(ASTContext &Context, const RecordDecl *Record, std::vector<std::string> &Out) {
  forEachSubobject(Context, Record, 0, [&](const RecordDecl *Part, uint64_t) {
    for (const FieldDecl *Field : Part->fields()) {
      if (Field->isAnonymousStructOrUnion())
        collectNames(Context, Field->getType()->getAsRecordDecl(), Out);
      else if (Field->getIdentifier())
        Out.push_back(Field->getNameAsString());
    }
  });
}

// `Path` is a name, or names between dots.
std::optional<FieldPlace> memberAt(const LibraryType &Subject, StringRef Path) {
  ASTContext &Context = Subject.Table.Context;
  const RecordDecl *Record = Subject.Record;
  FieldPlace Place{};
  for (const StringRef Name : llvm::split(Path, '.')) {
    const std::optional<FieldPlace> Inner = findField(Context, Record, {Name});
    if (!Inner) {
      std::vector<std::string> Names;
      collectNames(Context, Record, Names);
      return reportView(
          Subject.Table, Subject.Record,
          "there is no member '" + Path + "'" +
              (Names.empty() ? "" : " (the members are " + llvm::join(Names, ", ") + ")"));
    }
    Place = {Place.Offset + Inner->Offset, Inner->Type, Inner->IsBitField};
    Record = Inner->Type->getAsRecordDecl();
  }
  return Place;
}

MaybePlan sequenceView(const LibraryType &Subject, const abi::TypeView &View) {
  TypeTable &Table = Subject.Table;
  const std::string &Name = View.text.empty() ? View.elements : View.text;
  const auto Data = memberAt(Subject, Name);
  const auto Length = memberAt(Subject, View.length);
  if (!Data || !Length)
    return std::nullopt;
  const ConstantArrayType *Array = Table.Context.getAsConstantArrayType(Data->Type);
  const QualType Element = Array ? Array->getElementType() : Data->Type->getPointeeType();
  const bool IsText = !View.text.empty();
  if (Element.isNull() ||
      (IsText ? !isTextUnit(Element) && !isByte(Element) && !Element->isVoidType()
              : Table.sizeOf(Element) == 0))
    return reportView(Table, Subject.Record,
                      "'" + Name + "' is not a pointer to, or an array of, " +
                          (IsText ? "characters or bytes" : "a complete type"));
  if (Length->IsBitField ||
      !(Length->Type->isIntegerType() || (Length->Type->isPointerType() && !Array)))
    return reportView(Table, Subject.Record,
                      "'" + View.length +
                          "' is not an integer (and no bit-field) or an end pointer");
  abi::Type Plan = LibraryType::start(IsText ? TypeKind::kText : TypeKind::kSpan, Data->Offset);
  Plan.start = Array ? abi::Start::kInPlace : abi::Start::kPointer;
  Plan.stride = std::max(Table.sizeOf(Element), 1U);
  Plan.element = IsText ? 0 : Table.plan(Element);
  Subject.setExtent(Plan, *Length);
  return Plan;
}

std::optional<uint64_t> tagValue(const FieldDecl *Tag, StringRef Spelling) {
  if (int64_t Number = 0; !Spelling.getAsInteger(0, Number))
    return Number;
  if (Spelling == "true" || Spelling == "false")
    return Spelling == "true";
  if (const auto *Enum = Tag->getType()->getAs<EnumType>())
    for (const EnumConstantDecl *Enumerator : Enum->getDecl()->enumerators())
      if (Enumerator->getName() == Spelling)
        return Enumerator->getInitVal().extOrTrunc(64).getZExtValue();
  return std::nullopt;
}

const FieldDecl *tagField(const RecordDecl *Record, const abi::TypeView &View) {
  for (const FieldDecl *Field : Record->fields())
    if (Field->getName() == View.tag && Field->getType()->isIntegralOrEnumerationType())
      return Field;
  return nullptr;
}

void checkTagView(const LibraryType &Subject, const abi::TypeView &View) {
  const FieldDecl *Tag = tagField(Subject.Record, View);
  if (!Tag) {
    reportView(Subject.Table, Subject.Record,
               "it has no integer or enum '" + View.tag + "' of its own");
    return;
  }
  std::vector<StringRef> Names;
  for (const FieldDecl *Field : Subject.Record->fields())
    if (Field->getType()->isUnionType())
      for (const FieldDecl *Member : unionMembers(Field->getType()->getAsRecordDecl()))
        Names.push_back(Member->getName());
  for (const auto &[Value, Member] : View.when) {
    if (!tagValue(Tag, Value))
      reportView(Subject.Table, Subject.Record,
                 "'" + Value + "' is no number and no enumerator of '" + View.tag + "'");
    if (!llvm::is_contained(Names, Member))
      reportView(Subject.Table, Subject.Record, "it has no union with a member '" + Member + "'");
  }
}

} // namespace

std::set<std::string> describedTypes(ASTContext &Context, Names &Naming,
                                     ArrayRef<abi::TypeView> Views) {
  std::set<std::string> Found;
  // Spelling a name may add types.
  const std::vector<const Type *> Types(Context.getTypes().begin(), Context.getTypes().end());
  for (const abi::TypeView &View : Views)
    if (llvm::any_of(Types, [&](const Type *T) {
          const RecordDecl *Record = isa<RecordType>(T) ? T->getAsRecordDecl() : nullptr;
          return Record && StringRef(View.type).contains(Record->getName()) &&
                 viewOf(Naming, View, Record);
        }))
      Found.insert(View.type);
  return Found;
}

MaybePlan describeTypeView(const LibraryType &Subject) {
  const abi::TypeView *View = viewOf(Subject.Table, Subject.Record);
  if (!View)
    return std::nullopt;
  if (!View->length.empty())
    return sequenceView(Subject, *View);
  if (!View->tag.empty())
    checkTagView(Subject, *View);
  if (View->fields) {
    std::vector<std::string> Names;
    collectNames(Subject.Table.Context, Subject.Record, Names);
    for (const std::string &Name : *View->fields)
      if (!llvm::is_contained(Names, Name))
        reportView(Subject.Table, Subject.Record,
                   "there is no member '" + Name + "' (the members are " + llvm::join(Names, ", ") +
                       ")");
  }
  if (View->value.empty())
    return std::nullopt;
  const std::optional<FieldPlace> Inner = memberAt(Subject, View->value);
  if (Inner && Inner->IsBitField)
    return reportView(Subject.Table, Subject.Record, "'" + View->value + "' is a bit-field");
  return Subject.wrapping(Inner);
}

const std::vector<std::string> *declaredFields(TypeTable &Table, const RecordDecl *Record) {
  const abi::TypeView *View = viewOf(Table, Record);
  return View && View->fields ? &*View->fields : nullptr;
}

std::pair<const FieldDecl *, TagCases> declaredTag(TypeTable &Table, const RecordDecl *Holder,
                                                   ArrayRef<const FieldDecl *> Members) {
  const abi::TypeView *View = viewOf(Table, Holder);
  const FieldDecl *Tag = View && !View->tag.empty() ? tagField(Holder, *View) : nullptr;
  if (!Tag)
    return {};
  TagCases Cases;
  for (const auto &[Spelling, Name] : View->when)
    for (const auto &[Index, Member] : llvm::enumerate(Members))
      if (const auto Value = tagValue(Tag, Spelling); Value && Member->getName() == Name)
        Cases.emplace(*Value, Index);
  return {Cases.empty() ? nullptr : Tag, Cases};
}

} // namespace sensorium
