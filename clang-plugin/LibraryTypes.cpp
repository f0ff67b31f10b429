#include "clang-plugin/LibraryTypes.h"

#include "clang-plugin/TypeViews.h"

#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

using Recogniser = MaybePlan (*)(const LibraryType &);

MaybePlan countedText(const LibraryType &Subject, const std::optional<FieldPlace> &Data,
                      const std::optional<FieldPlace> &Length) {
  if (!Data || !Length || !Data->Type->isPointerType() || !Length->Type->isScalarType())
    return std::nullopt;
  const QualType Unit = Data->Type->getPointeeType();
  abi::Type Plan = LibraryType::start(TypeKind::kText, Data->Offset);
  Plan.stride = Unit->isVoidType() ? 1 : Subject.Table.sizeOf(Unit);
  Subject.setExtent(Plan, *Length);
  return Plan.stride == 1 || isTextUnit(Unit) ? MaybePlan(Plan) : std::nullopt;
}

MaybePlan string(const LibraryType &Subject) {
  // libc++'s other layout has this bit at the far end.
  if (const auto IsLong = Subject.field({"__is_long_"}); IsLong && IsLong->Offset == 0) {
    abi::Type Plan = LibraryType::start(TypeKind::kLibcxxString, 0);
    Plan.stride = Subject.Table.sizeOf(Subject.argument(0));
    return isTextUnit(Subject.argument(0)) ? MaybePlan(Plan) : std::nullopt;
  }
  const auto Data = Subject.field({"_M_p"});
  if (const auto Length = Subject.field({"_M_string_length"}))
    return countedText(Subject, Data, Length);
  // In libstdc++'s old ABI the length, the capacity and a count lie before the text.
  MaybePlan Plan = countedText(Subject, Data, Data);
  if (Plan) {
    Plan->extent = abi::Extent::kBeforeData;
    Plan->extent_at = -24;
  }
  return Plan;
}

// What std::runtime_error and std::logic_error keep their message in.
MaybePlan errorText(const LibraryType &Subject) {
  return Subject.wrapping(Subject.field({"_M_p", "__imp_"}));
}

MaybePlan stringView(const LibraryType &Subject) {
  return countedText(Subject, Subject.field({"_M_str", "__data_", "ptr_"}),
                     Subject.field({"_M_len", "__size_", "length_"}));
}

// Both libraries keep each element in a base class whose first argument is its index.
SmallVector<FieldPlace> tupleElements(ASTContext &Context, const RecordDecl *Tuple,
                                      uint32_t Offset) {
  SmallVector<FieldPlace> Elements;
  const auto Visit = [&](const RecordDecl *Part, uint64_t At) {
    const auto *Leaf = dyn_cast<ClassTemplateSpecializationDecl>(Part);
    if (!Leaf || (Leaf->getName() != "_Head_base" && Leaf->getName() != "__tuple_leaf"))
      return;
    const uint64_t Index = Leaf->getTemplateArgs()[0].getAsIntegral().getZExtValue();
    Elements.resize(std::max<size_t>(Elements.size(), Index + 1));
    // An empty element that is itself a tuple comes earlier, and is overwritten.
    Elements[Index] = {static_cast<uint32_t>(At), Leaf->getTemplateArgs()[1].getAsType()};
  };
  if (!Tuple->field_empty() && Tuple->field_begin()->getName() == "__base_")
    Tuple = Tuple->field_begin()->getType()->getAsRecordDecl();
  forEachSubobject(Context, Tuple, Offset, Visit);
  return Elements;
}

MaybePlan tuple(const LibraryType &Subject) {
  const SmallVector<FieldPlace> Elements = tupleElements(Subject.Table.Context, Subject.Record, 0);
  if (Elements.size() != Subject.arguments().size() || Elements.size() > abi::kMaxMembers)
    return std::nullopt;
  SmallVector<abi::Member> Members;
  for (const FieldPlace &Element : Elements)
    Members.push_back({Subject.Table.text(std::to_string(Members.size())),
                       Subject.Table.plan(Element.Type), Element.Offset, 0, 0, 0});
  abi::Type Plan = LibraryType::start(TypeKind::kRecord, 0);
  Subject.Table.setMembers(Plan, Members);
  return Plan;
}

MaybePlan owning(const LibraryType &Subject, const std::optional<FieldPlace> &Pointer) {
  if (!Pointer || !Pointer->Type->isPointerType())
    return std::nullopt;
  abi::Type Plan = Subject.Table.pointerTo(Pointer->Type->getPointeeType(), abi::kCostsNoHop);
  Plan.first_at = Pointer->Offset;
  return Plan.kind == TypeKind::kAddress ? Subject.wrapping(Pointer) : Plan;
}

MaybePlan uniquePointer(const LibraryType &Subject) {
  ASTContext &Context = Subject.Table.Context;
  std::optional<FieldPlace> Holder = Subject.field({"_M_t", "__ptr_"});
  if (!Holder || !Holder->Type->isRecordType())
    return owning(Subject, Holder);
  // libc++ has a compressed pair here, and libstdc++ a class around a tuple.
  const auto Inner = findField(Context, Holder->Type->getAsRecordDecl(), {"_M_t", "__value_"});
  if (!Inner)
    return std::nullopt;
  const uint32_t Offset = Holder->Offset + Inner->Offset;
  if (!Inner->Type->isRecordType())
    return owning(Subject, FieldPlace{Offset, Inner->Type});
  const SmallVector<FieldPlace> Elements =
      tupleElements(Context, Inner->Type->getAsRecordDecl(), Offset);
  return Elements.empty() ? std::nullopt : owning(Subject, Elements[0]);
}

MaybePlan sharedPointer(const LibraryType &Subject) {
  return owning(Subject, Subject.field({"_M_ptr", "__ptr_", "_M_data", "__f_"}));
}

MaybePlan weakPointer(const LibraryType &Subject) {
  return Subject.wrapping(Subject.field({"_M_ptr", "__ptr_"}));
}

MaybePlan atomic(const LibraryType &Subject) {
  return Subject.wrapping(FieldPlace{0, Subject.argument(0)});
}

struct Alternative {
  StringRef Label;
  QualType Type; // Null if it holds nothing.
};

// `Storage` need not lie at the object's start: an alternative can share an empty base with it.
MaybePlan choice(const LibraryType &Subject, ArrayRef<StringRef> Discriminant,
                 ArrayRef<StringRef> Storage, ArrayRef<Alternative> Alternatives) {
  const std::optional<FieldPlace> Index = Subject.field(Discriminant);
  const std::optional<FieldPlace> Held = Subject.field(Storage);
  if (!Index || !Held || Alternatives.size() >= abi::kNoAlternative)
    return std::nullopt;
  SmallVector<abi::Member> Members;
  for (const auto &[Label, Type] : Alternatives)
    Members.push_back({Subject.Table.text(Label), Type.isNull() ? 0 : Subject.Table.plan(Type),
                       Held->Offset, 0, 0, 0});
  abi::Type Plan = LibraryType::start(TypeKind::kChoice, 0);
  Subject.setExtent(Plan, *Index);
  Subject.Table.setMembers(Plan, Members);
  return Plan;
}

MaybePlan optional(const LibraryType &Subject) {
  return choice(Subject, {"_M_engaged", "__engaged_"}, {"_M_value", "__val_"},
                {{"nullopt", {}}, {"", Subject.argument(0)}});
}

MaybePlan variant(const LibraryType &Subject) {
  SmallVector<Alternative> Alternatives;
  for (const TemplateArgument &Argument : Subject.arguments())
    Alternatives.push_back({"", Argument.getAsType()});
  return choice(Subject, {"_M_index", "__index"}, {"_M_u", "__data"}, Alternatives);
}

MaybePlan expected(const LibraryType &Subject) {
  const QualType Value = Subject.argument(0);
  return choice(Subject, {"_M_has_value", "__has_val_"}, {"_M_unex", "__unex_"},
                {{"std::unexpected", Subject.argument(1)},
                 Value->isVoidType() ? Alternative{"ok", {}} : Alternative{"", Value}});
}

MaybePlan duration(const LibraryType &Subject) {
  MaybePlan Plan = Subject.wrapping(Subject.field({"__r", "__rep_"}));
  const auto Ratio = LibraryType{Subject.Table, Subject.argument(1)->getAsRecordDecl()}.arguments();
  if (!Plan || Ratio.size() != 2)
    return std::nullopt;
  const std::string Seconds = std::to_string(Ratio[0].getAsIntegral().getExtValue()) + "/" +
                              std::to_string(Ratio[1].getAsIntegral().getExtValue());
  Plan->unit = Subject.Table.text(llvm::StringSwitch<std::string>(Seconds)
                                      .Case("1/1000000000", "ns")
                                      .Case("1/1000000", "us")
                                      .Case("1/1000", "ms")
                                      .Case("1/1", "s")
                                      .Case("60/1", "min")
                                      .Case("3600/1", "h")
                                      .Case("86400/1", "d")
                                      .Default("[" + Seconds + "]s"));
  return Plan;
}

MaybePlan timePoint(const LibraryType &Subject) {
  return Subject.wrapping(Subject.field({"__d", "__d_"}));
}

MaybePlan path(const LibraryType &Subject) {
  return Subject.wrapping(Subject.field({"_M_pathname", "__pn_"}));
}

MaybePlan errorCode(const LibraryType &Subject) {
  const auto Code = Subject.field({"_M_value", "__val_"});
  const auto Category = Subject.field({"_M_cat", "__cat_"});
  if (!Code || !Category)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(TypeKind::kErrorCode, Code->Offset);
  Plan.next_at = Category->Offset;
  return Plan;
}

const RecordDecl *statusDetails(const RecordDecl *Status) {
  for (const Decl *D : Status->decls()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    if (Method && Method->getIdentifier() && Method->getName() == "RepToPointer")
      return Method->getReturnType()->getPointeeCXXRecordDecl();
  }
  return nullptr;
}

MaybePlan status(const LibraryType &Subject) {
  const RecordDecl *Details = statusDetails(Subject.Record);
  const auto Word = Subject.field({"rep_"});
  const auto Code = findField(Subject.Table.Context, Details, {"code", "code_"});
  const auto Message = findField(Subject.Table.Context, Details, {"message", "message_"});
  if (!Word || !Code || !Message)
    return std::nullopt;
  abi::Type Plan = LibraryType::start(TypeKind::kStatus, Word->Offset);
  Plan.extent_at = Code->Offset;
  Plan.mapped = Subject.Table.plan(Message->Type);
  Plan.mapped_at = Message->Offset;
  return Plan;
}

MaybePlan statusOr(const LibraryType &Subject) {
  const auto Status = Subject.field({"status_"});
  const auto Value = Subject.field({"data_"});
  MaybePlan Plan =
      Status && Value ? status({Subject.Table, Status->Type->getAsRecordDecl()}) : std::nullopt;
  if (Plan) {
    Plan->first_at += Status->Offset;
    Plan->element = Subject.Table.plan(Value->Type);
    Plan->value_at = Value->Offset;
  }
  return Plan;
}

// Machinery whose fields say nothing about the program: it is shown by type and identity.
MaybePlan opaque(const LibraryType & /*Subject*/) { return abi::Type{}; }

Recogniser recogniserFor(StringRef Name) {
  if (llvm::is_contained({"std::basic_ios",
                          "std::ios_base",
                          "std::basic_istream",
                          "std::basic_ostream",
                          "std::basic_iostream",
                          "std::basic_streambuf",
                          "std::locale",
                          "_IO_FILE",
                          "std::basic_ifstream",
                          "std::basic_ofstream",
                          "std::basic_fstream",
                          "std::basic_istringstream",
                          "std::basic_ostringstream",
                          "std::basic_stringstream",
                          "std::function",
                          "std::basic_regex",
                          "std::mutex",
                          "std::recursive_mutex",
                          "std::shared_mutex",
                          "std::condition_variable",
                          "pthread_mutex_t",
                          "pthread_cond_t",
                          "pthread_rwlock_t",
                          "__jmp_buf_tag"},
                         Name))
    return opaque;
  return llvm::StringSwitch<Recogniser>(Name)
      .Case("std::basic_string", string)
      .Case("std::basic_string_view", stringView)
      .Case("absl::string_view", stringView)
      .Case("std::__cow_string", errorText)
      .Case("std::__libcpp_refstring", errorText)
      .Case("std::tuple", tuple)
      .Case("std::unique_ptr", uniquePointer)
      .Case("std::shared_ptr", sharedPointer)
      .Case("std::reference_wrapper", sharedPointer)
      .Case("std::weak_ptr", weakPointer)
      .Case("std::atomic", atomic)
      .Case("std::optional", optional)
      .Case("std::variant", variant)
      .Case("std::expected", expected)
      .Case("std::chrono::duration", duration)
      .Case("std::chrono::time_point", timePoint)
      .Case("std::filesystem::path", path)
      .Case("std::error_code", errorCode)
      .Case("std::error_condition", errorCode)
      .Case("absl::Status", status)
      .Case("absl::StatusOr", statusOr)
      .Default(nullptr);
}

} // namespace

SmallVector<TemplateArgument> LibraryType::arguments() const {
  SmallVector<TemplateArgument> Result;
  if (const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Record)) {
    for (const TemplateArgument &Argument : Instance->getTemplateArgs().asArray()) {
      if (Argument.getKind() == TemplateArgument::Pack)
        llvm::append_range(Result, Argument.pack_elements());
      else
        Result.push_back(Argument);
    }
  }
  return Result;
}

QualType LibraryType::argument(size_t Index) const {
  const SmallVector<TemplateArgument> All = arguments();
  return Index < All.size() && All[Index].getKind() == TemplateArgument::Type
             ? All[Index].getAsType()
             : QualType();
}

abi::Type LibraryType::start(TypeKind Kind, uint32_t First) {
  abi::Type Plan{};
  Plan.kind = Kind;
  Plan.first_at = First;
  return Plan;
}

MaybePlan LibraryType::wrapping(const std::optional<FieldPlace> &Inner) const {
  if (!Inner)
    return std::nullopt;
  abi::Type Plan = start(TypeKind::kWrapper, Inner->Offset);
  Plan.element = Table.plan(Inner->Type);
  return Plan;
}

void LibraryType::setExtent(abi::Type &Plan, const FieldPlace &Length) const {
  Plan.extent = Length.Type->isPointerType() ? abi::Extent::kEndPointer : abi::Extent::kCounted;
  Plan.extent_at = Length.Offset;
  // libc++ keeps sizes at the start of a compressed pair.
  Plan.extent_size = std::min<uint32_t>(Table.sizeOf(Length.Type), sizeof(uint64_t));
}

MaybePlan describeLibraryType(TypeTable &Table, const RecordDecl *Record) {
  const LibraryType Subject{Table, Record};
  const std::string Name = Table.Naming.templateName(Record);
  if (MaybePlan Declared = describeTypeView(Subject))
    return Declared;
  if (const Recogniser Recognise = recogniserFor(Name))
    return Recognise(Subject);
  StringRef Unqualified = Name;
  if (Unqualified.consume_front("std::"))
    return describeStandardContainer(Subject, Unqualified);
  if (Unqualified.consume_front("Eigen::"))
    return describeEigenType(Subject, Unqualified);
  return Unqualified.starts_with("Q") ? describeQtType(Subject, Unqualified) : std::nullopt;
}

} // namespace sensorium
