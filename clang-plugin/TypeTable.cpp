#include "clang-plugin/TypeTable.h"

#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/LibraryTypes.h"
#include "clang-plugin/RecordFields.h"
#include "clang-plugin/UnionPlans.h"

#include <cstring>

using namespace clang;
using sensorium::abi::TableRef;
using sensorium::abi::TypeKind;

namespace sensorium {
namespace {

// The runtime follows two pointers at most. Types further off only need a name.
constexpr unsigned FurthestHop = 2;
constexpr size_t MostEnumerators = 1024;

abi::Type ofKind(TypeKind Kind) {
  abi::Type Result{};
  Result.kind = Kind;
  return Result;
}

} // namespace

bool isTextUnit(QualType T) { return T->isAnyCharacterType(); }

bool isByte(QualType T) {
  return T->isSpecificBuiltinType(BuiltinType::SChar) ||
         T->isSpecificBuiltinType(BuiltinType::UChar) || T->isStdByteType();
}

bool isLetter(QualType T) { return isTextUnit(T) && !isByte(T); }

bool isCStringPointee(QualType T) {
  for (const auto *Alias = T->getAs<TypedefType>(); Alias && isByte(T);
       Alias = Alias->desugar()->getAs<TypedefType>()) {
    const std::string Name = Alias->getDecl()->getName().lower();
    if (StringRef(Name).contains("int8") || StringRef(Name).contains("byte") || Name == "u8")
      return false;
  }
  return isTextUnit(T);
}

TypeTable::TypeTable(ASTContext &Context, Names &Naming, ArrayRef<abi::TypeView> TypeViews)
    : Context(Context), Naming(Naming), TypeViews(TypeViews), Bytes(sizeof(abi::TableHead), '\0') {}

TableRef TypeTable::append(const void *Data, size_t Size, size_t Alignment) {
  Bytes.resize(llvm::alignTo(Bytes.size(), Alignment));
  const TableRef Ref = Bytes.size();
  Bytes.append(static_cast<const char *>(Data), Size);
  return Ref;
}

TableRef TypeTable::text(StringRef Text) {
  TableRef &Ref = Texts[Text];
  if (Ref == 0 && !Text.empty())
    Ref = append(Text.str().c_str(), Text.size() + 1, 1);
  return Ref;
}

void TypeTable::setMembers(abi::Type &Owner, ArrayRef<abi::Member> Members) {
  Owner.member_count = Members.size();
  if (!Members.empty())
    Owner.members = array(Members);
}

void TypeTable::setHead(ArrayRef<const CXXRecordDecl *> MadeUnseen, ArrayRef<abi::Class> Classes) {
  std::string List;
  for (const CXXRecordDecl *Class : MadeUnseen)
    List += Naming.type(typeOf(Class)) + "\n";
  const abi::TableHead Head = {0, text(List), array(Classes),
                               static_cast<uint32_t>(Classes.size())};
  std::memcpy(Bytes.data(), &Head, sizeof Head);
}

TableRef TypeTable::reserve(QualType T, unsigned AtHops) {
  const bool IsBytes = T->isPointerType() && isTextUnit(T->getPointeeType()) &&
                       !isCStringPointee(T->getPointeeType());
  const Key Wanted(T.getCanonicalType().getTypePtr(), IsBytes);
  Entry &Found = Entries[Wanted];
  if (Found.Ref != 0 && Found.Hops <= AtHops)
    return Found.Ref;
  if (Found.Ref == 0) {
    const abi::Type Blank{};
    Found.Spelled = IsBytes ? T : QualType(Wanted.getPointer(), 0);
    Found.Ref = append(&Blank, sizeof Blank, alignof(abi::Type));
  }
  Found.Hops = AtHops;
  AtHops == Hops ? Pending.push_front(Wanted) : Pending.push_back(Wanted);
  return Found.Ref;
}

void TypeTable::addNameAndSize(QualType T, abi::Type &Plan) {
  Plan.size = sizeOf(T);
  if (Plan.name == 0 && (T->isRecordType() || T->isArrayType() || T->isEnumeralType() ||
                         T->isVectorType() || T->isAnyComplexType()))
    Plan.name = text(Naming.type(QualType(T.getCanonicalType().getTypePtr(), 0)));
  if (const RecordDecl *Record = T->getAsRecordDecl();
      Record && (Plan.kind == TypeKind::kRecord || Plan.kind == TypeKind::kOpaque))
    Plan.family = text(Naming.qualified(familyOf(Context, Record)));
}

TableRef TypeTable::add(QualType T, abi::Type Plan) {
  addNameAndSize(T, Plan);
  return append(&Plan, sizeof Plan, alignof(abi::Type));
}

const std::string &TypeTable::finish() {
  while (!Pending.empty()) {
    const Entry Next = Entries[Pending.front()];
    Entries[Pending.front()].Done = true;
    Pending.pop_front();
    if (Next.Done)
      continue;
    Hops = Next.Hops;
    abi::Type Plan = Hops > FurthestHop ? ofKind(TypeKind::kOpaque) : describe(Next.Spelled);
    addNameAndSize(Next.Spelled, Plan);
    std::memcpy(&Bytes[Next.Ref], &Plan, sizeof Plan);
  }
  Bytes.resize(llvm::alignTo(Bytes.size(), sizeof(uint64_t)));
  return Bytes;
}

std::string TypeTable::typeInfoName(QualType T) {
  std::string Symbol;
  llvm::raw_string_ostream Out(Symbol);
  Mangler->mangleCXXRTTIName(T, Out);
  return Symbol.substr(StringRef("_ZTS").size());
}

uint32_t TypeTable::sizeOf(QualType T) const {
  if (alignmentOf(T) == 0)
    return 0;
  return std::min<int64_t>(Context.getTypeSizeInChars(T).getQuantity(), UINT32_MAX);
}

uint32_t TypeTable::alignmentOf(QualType T) const {
  if (T->isDependentType() || T->isIncompleteType() || T->isFunctionType() ||
      T->isUndeducedType() || T->isSizelessType() || !T->isConstantSizeType())
    return 0;
  const RecordDecl *Record = Context.getBaseElementType(T)->getAsRecordDecl();
  return Record && Record->isInvalidDecl() ? 0 : Context.getTypeAlignInChars(T).getQuantity();
}

abi::Type TypeTable::describe(QualType T) {
  if (alignmentOf(T) == 0)
    return ofKind(TypeKind::kOpaque);
  if (T->isRValueReferenceType())
    return pointerTo(T->getPointeeType(), abi::kIsReference | abi::kIsRvalue);
  if (T->isReferenceType())
    return pointerTo(T->getPointeeType(), abi::kIsReference);
  if (T->isPointerType())
    return rawPointerTo(T->getPointeeType(), 0);
  if (const ArrayType *Array = Context.getAsArrayType(T))
    return describeArray(Array);
  if (const auto *Enum = T->getAs<EnumType>())
    return describeEnum(Enum->getDecl());
  if (const auto *Atomic = T->getAs<AtomicType>()) {
    abi::Type Result = ofKind(TypeKind::kWrapper);
    Result.element = plan(Atomic->getValueType());
    return Result;
  }
  if (const RecordDecl *Record = T->getAsRecordDecl()) {
    if (const std::optional<abi::Type> Known = describeLibraryType(*this, Record))
      return *Known;
    return Record->isUnion() ? describeUnion(*this, Record, nullptr)
                             : describeFields(*this, Record);
  }
  const auto *Vector = T->getAs<VectorType>();
  const auto *Complex = T->getAs<ComplexType>();
  if ((!Vector && !Complex) || T->isExtVectorBoolType())
    return describeNumber(T);
  const QualType Element = Vector ? Vector->getElementType() : Complex->getElementType();
  abi::Type Result = ofKind(TypeKind::kArray);
  Result.element = plan(Element);
  Result.stride = sizeOf(Element);
  Result.count = Vector ? Vector->getNumElements() : 2;
  return Result;
}

abi::Type TypeTable::pointerTo(QualType Pointee, uint16_t Flags) {
  const bool IsReference = (Flags & abi::kIsReference) != 0;
  if (Pointee->isVoidType() || Pointee->isFunctionType())
    return ofKind(TypeKind::kAddress);
  if (isCStringPointee(Pointee) && !IsReference) {
    abi::Type Result = ofKind(TypeKind::kCString);
    Result.stride = sizeOf(Pointee);
    return Result;
  }
  abi::Type Result = ofKind(TypeKind::kPointer);
  // The address of a referred-to number says nothing, as in a lambda's captures.
  Result.flags = Flags | (IsReference && Pointee->isScalarType() ? abi::kCostsNoHop : 0);
  Result.element = reserve(Pointee, Hops + ((Result.flags & abi::kCostsNoHop) != 0 ? 0 : 1));
  return Result;
}

abi::Type TypeTable::rawPointerTo(QualType Pointee, uint16_t Flags) {
  abi::Type Result = pointerTo(Pointee, Flags);
  Result.stride = Pointee->isVoidType() ? 1 : sizeOf(Pointee);
  if (Result.kind == TypeKind::kPointer && isByte(Pointee))
    Result.flags |= abi::kIsBytes;
  else if (Result.kind == TypeKind::kPointer && Result.stride != 0)
    Result.name = text(Naming.type(Pointee.getUnqualifiedType()));
  return Result;
}

abi::Type TypeTable::describeArray(const ArrayType *Array) {
  const QualType Element = Array->getElementType();
  abi::Type Result =
      ofKind(isTextUnit(Element) || isByte(Element) ? TypeKind::kCharArray : TypeKind::kArray);
  Result.flags = isByte(Element) ? abi::kIsBytes : 0;
  Result.element = plan(Element);
  Result.stride = sizeOf(Element);
  Result.count = std::min<uint64_t>(cast<ConstantArrayType>(Array)->getZExtSize(), UINT32_MAX);
  return Result;
}

abi::Type TypeTable::describeEnum(const EnumDecl *Enum) {
  abi::Type Result = ofKind(TypeKind::kEnum);
  Result.flags = Enum->getIntegerType()->isSignedIntegerType() ? abi::kIsSigned : 0;
  const std::string Prefix = Enum->isScoped() ? Naming.qualified(Enum) + "::" : "";
  SmallVector<abi::Member> Enumerators;
  for (const EnumConstantDecl *Enumerator : Enum->enumerators()) {
    if (Enumerators.size() < MostEnumerators && Enumerator->getInitVal().getBitWidth() <= 64)
      Enumerators.push_back({text(Prefix + Enumerator->getNameAsString()), 0,
                             Enumerator->getInitVal().extOrTrunc(64).getZExtValue(), 0, 0, 0});
  }
  setMembers(Result, Enumerators);
  return Result;
}

abi::Type TypeTable::describeNumber(QualType T) {
  if (T->isNullPtrType())
    return ofKind(TypeKind::kNullptr);
  if (T->isBooleanType())
    return ofKind(TypeKind::kBool);
  if (T->isIntegerType() && sizeOf(T) <= 16) {
    // Signed and unsigned char are mostly int8_t and uint8_t.
    abi::Type Result = ofKind(isLetter(T)                ? TypeKind::kChar
                              : T->isSignedIntegerType() ? TypeKind::kSigned
                                                         : TypeKind::kUnsigned);
    Result.flags = T->isSignedIntegerType() ? abi::kIsSigned : 0;
    return Result;
  }
  for (const BuiltinType::Kind Kind :
       {BuiltinType::Float, BuiltinType::Double, BuiltinType::LongDouble})
    if (T->isSpecificBuiltinType(Kind))
      return ofKind(TypeKind::kFloat);
  return ofKind(TypeKind::kOpaque);
}

} // namespace sensorium
