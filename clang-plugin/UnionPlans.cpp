// Which member goes with a value of a tag is told, in this order, by a type view; by a member with
// the enumerator's name; by the unit's code; by an abbreviation that fits one enumerator only; and
// by an enumerator that names the type of one member only. Names come before code because the code
// may be the bug, but what names alone tell is marked as a guess. Of the fields beside the union,
// the tag is the one that explains the most members.
#include "clang-plugin/UnionPlans.h"

#include "clang-plugin/BoundNames.h"
#include "clang-plugin/ClangVersions.h"
#include "clang-plugin/TypeViews.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace clang;

namespace sensorium {
namespace {

using MemberList = ArrayRef<const FieldDecl *>;

uint32_t unionId(Names &Naming, const RecordDecl *Union) {
  std::string Spelling = Naming.qualified(Union);
  for (const FieldDecl *Member : Union->fields())
    Spelling += " " + Member->getNameAsString();
  return llvm::xxh3_64bits(Spelling);
}

bool isOnlyNumbers(QualType T) {
  T = QualType(T->getBaseElementTypeUnsafe(), 0);
  if (const RecordDecl *Record = T->getAsRecordDecl())
    return !Record->field_empty() && llvm::all_of(Record->fields(), [](const FieldDecl *Field) {
      return isOnlyNumbers(Field->getType());
    });
  return T->isArithmeticType() || T->isEnumeralType();
}

bool isNumberMember(const FieldDecl *Member) {
  const QualType T = Member->getType();
  return isOnlyNumbers(T) &&
         !(T->isArrayType() && isLetter(QualType(T->getBaseElementTypeUnsafe(), 0)));
}

// `as_int`, `intValue` and `int_val` are `int`.
std::string memberWord(const FieldDecl *Member) {
  const std::string Plain = plainName(Member->getName());
  StringRef Word = Plain;
  if (Member->getName().size() > 2 && !llvm::isLower(Member->getName()[2]))
    Word.consume_front("as");
  for (const StringRef Filler : {"value", "val"})
    if (Word.size() > Filler.size() && (Word.consume_back(Filler) || Word.consume_front(Filler)))
      break;
  return Word.str();
}

// Each without what all of them start with, as far as a word's edge.
SmallVector<std::pair<uint64_t, std::string>> enumeratorWords(const EnumDecl *Enum) {
  SmallVector<StringRef> Spelled;
  for (const EnumConstantDecl *Enumerator : Enum->enumerators())
    Spelled.push_back(Enumerator->getName());
  const auto IsEdge = [](StringRef Name, size_t At) {
    return At < Name.size() &&
           (Name[At - 1] == '_' || (llvm::isLower(Name[At - 1]) && llvm::isUpper(Name[At])));
  };
  size_t Common = 0;
  for (size_t At = 1; Spelled.size() > 1 && At < Spelled[0].size(); ++At)
    if (llvm::all_of(Spelled, [&](StringRef Name) {
          return IsEdge(Name, At) && Name.take_front(At) == Spelled[0].take_front(At);
        }))
      Common = At;
  SmallVector<std::pair<uint64_t, std::string>> Words;
  for (const EnumConstantDecl *Enumerator : Enum->enumerators()) {
    const std::string Plain = plainName(Enumerator->getName().drop_front(Common));
    StringRef Word = Plain;
    for (const StringRef Filler : {"value", "val", "type"})
      if (Word.size() > Filler.size())
        Word.consume_back(Filler);
    Words.emplace_back(Enumerator->getInitVal().extOrTrunc(64).getZExtValue(), Word.str());
  }
  return Words;
}

bool namesTypeOf(StringRef Word, const FieldDecl *Member) {
  const QualType T = Member->getType();
  if (Word == "int" || Word == "integer")
    return T->isIntegerType() && !T->isBooleanType() && !T->isAnyCharacterType();
  if (Word == "float" || Word == "double" || Word == "real")
    return T->isRealFloatingType();
  if (Word == "bool" || Word == "boolean")
    return T->isBooleanType();
  return (Word == "string" || Word == "str" || Word == "text") &&
         (T->isPointerType() || T->isArrayType()) &&
         T->getPointeeOrArrayElementType()->isAnyCharacterType();
}

// The index of the only one that fits.
template <typename Range, typename Test>
std::optional<size_t> soleFit(const Range &Items, Test Fits) {
  return llvm::count_if(Items, Fits) == 1
             ? std::optional<size_t>(llvm::find_if(Items, Fits) - Items.begin())
             : std::nullopt;
}

void addCasesFromCode(const TypeTable &Table, const FieldDecl *Tag, MemberList All,
                      TagCases &Cases) {
  std::map<uint64_t, llvm::SmallSetVector<size_t, 2>> Seen;
  for (const TaggedUse &Use : Table.TaggedUses)
    if (const auto *Member = llvm::find(All, Use.Member); Use.Tag == Tag && Member != All.end())
      Seen[Use.Value].insert(Member - All.begin());
  for (const auto &[Value, Used] : Seen)
    if (Used.size() == 1)
      Cases.emplace(Value, Used.front());
}

bool isUsedSo(const TypeTable &Table, const TaggedUse &Case) {
  return llvm::any_of(Table.TaggedUses, [&](const TaggedUse &Use) {
    return Use.Tag == Case.Tag && Use.Value == Case.Value && Use.Member == Case.Member;
  });
}

TagCases casesFor(const TypeTable &Table, const FieldDecl *Tag, MemberList All) {
  TagCases Cases;
  const auto *Enum = Tag->getType()->getAs<EnumType>();
  const auto Words =
      Enum ? enumeratorWords(Enum->getDecl()) : SmallVector<std::pair<uint64_t, std::string>>();
  const auto AddBy = [&](llvm::function_ref<bool(StringRef, const FieldDecl *)> Fits) {
    for (const auto &Word : Words)
      if (const auto Index =
              soleFit(All, [&](const FieldDecl *Member) { return Fits(Word.second, Member); }))
        Cases.emplace(Word.first, *Index);
  };
  AddBy([](StringRef Word, const FieldDecl *Member) { return Word == memberWord(Member); });
  addCasesFromCode(Table, Tag, All, Cases);
  AddBy([&](StringRef Word, const FieldDecl *Member) {
    const std::string Short = memberWord(Member);
    const auto Abbreviates = [&](StringRef Other) {
      return !Short.empty() && (Other.starts_with(Short) || StringRef(Short).starts_with(Other));
    };
    return Abbreviates(Word) &&
           soleFit(Words, [&](const auto &Other) { return Abbreviates(Other.second); });
  });
  AddBy(namesTypeOf);
  return Cases;
}

std::pair<const FieldDecl *, TagCases> findTag(TypeTable &Table, const FieldDecl *Holder,
                                               MemberList All) {

  std::pair<const FieldDecl *, TagCases> Best;
  size_t BestScore = 1;
  for (const FieldDecl *Tag : Holder->getParent()->fields()) {
    if (!Tag->getType()->isIntegralOrEnumerationType() || Table.sizeOf(Tag->getType()) > 8)
      continue;
    TagCases Cases = casesFor(Table, Tag, All);
    llvm::SmallSetVector<size_t, 8> Explained;
    Explained.insert(llvm::make_second_range(Cases).begin(), llvm::make_second_range(Cases).end());
    const bool IsNamedSo =
        llvm::any_of(ArrayRef<StringRef>{"tag", "kind", "type"}, [&](StringRef Word) {
          return StringRef(plainName(Tag->getName())).ends_with(Word);
        });
    if (const size_t Score = Explained.size() + IsNamedSo; Score > BestScore)
      std::tie(Best, BestScore) = std::pair(std::pair(Tag, std::move(Cases)), Score);
  }
  return Best;
}

abi::TableRef planSelector(TypeTable &Table, const RecordDecl *Union, const FieldDecl *Holder,
                           MemberList All) {
  abi::UnionSelector Selector{};
  const bool MayHaveTag = Holder && !Holder->getParent()->isUnion();
  const auto Declared = MayHaveTag ? declaredTag(Table, Holder->getParent(), All)
                                   : std::pair<const FieldDecl *, TagCases>();
  const auto [Tag, Cases] = MayHaveTag && !Declared.first ? findTag(Table, Holder, All) : Declared;
  const auto *Number = All.size() == 1 ? All.begin() : llvm::find_if(All, isNumberMember);
  Selector.otherwise = Tag || Number == All.end() ? abi::kNoAlternative : Number - All.begin();
  const bool AreAliases = llvm::all_of(All, [&](const FieldDecl *Member) {
    return isNumberMember(Member) && Table.sizeOf(Member->getType()) == Table.sizeOf(typeOf(Union));
  });
  Selector.otherwise_basis = AreAliases ? abi::UnionBasis::kUse : abi::UnionBasis::kGuess;
  SmallVector<abi::UnionCase> List;
  if (Tag) {
    const uint64_t Bit = Table.Context.getFieldOffset(Tag);
    const unsigned Width = Tag->isBitField() ? bitWidth(Tag) : 8 * Table.sizeOf(Tag->getType());
    Selector.tag_mask = llvm::maskTrailingOnes<uint64_t>(std::min(Width, 64U)) << Bit % 8;
    Selector.tag_at = static_cast<int32_t>(Bit / 8 - Table.Context.getFieldOffset(Holder) / 8);
    Selector.tag_size = std::min<uint64_t>((Bit % 8 + Width + 7) / 8, sizeof(uint64_t));
    for (const auto &[Value, Member] : Cases) {
      const bool IsSure = Declared.first || isUsedSo(Table, {Tag, Value, All[Member]});
      if (List.size() < UINT8_MAX)
        List.push_back({Value << Bit % 8 & Selector.tag_mask,
                        static_cast<uint32_t>(Member),
                        IsSure ? abi::UnionBasis::kTag : abi::UnionBasis::kTagName,
                        {}});
    }
  }
  Selector.case_count = List.size();
  const abi::TableRef Ref = Table.array(ArrayRef(Selector));
  Table.array(ArrayRef(List));
  return Ref;
}

} // namespace

SmallVector<const FieldDecl *> unionMembers(const RecordDecl *Union) {
  SmallVector<const FieldDecl *> All;
  for (const FieldDecl *Member : Union->fields())
    if ((Member->getIdentifier() || Member->isAnonymousStructOrUnion()) &&
        All.size() < abi::kNoAlternative)
      All.push_back(Member);
  return All;
}

abi::Type describeUnion(TypeTable &Table, const RecordDecl *Union, const FieldDecl *Holder) {
  const SmallVector<const FieldDecl *> All = unionMembers(Union);
  SmallVector<abi::Member> Planned;
  for (const FieldDecl *Member : All) {
    const uint64_t Width =
        Member->isBitField()
            ? std::min<uint64_t>(bitWidth(Member), Table.Context.getTypeSize(Member->getType()))
            : 0;
    Planned.push_back({Table.text(Member->getName()), Table.plan(Member->getType()), 0, 0, 0,
                       static_cast<uint16_t>(Width)});
  }
  abi::Type Plan{};
  Plan.kind = abi::TypeKind::kRecord;
  Plan.flags = abi::kIsUnion;
  Plan.count = unionId(Table.Naming, Union);
  Plan.selector = planSelector(Table, Union, Holder, All);
  Table.setMembers(Plan, Planned);
  return Plan;
}

SmallVector<abi::UnionUse> planUnionUses(Names &Naming, const UnionUses &Uses) {
  llvm::MapVector<const RecordDecl *, SmallVector<const FieldDecl *, 2>> ByUnion;
  for (const FieldDecl *Member : Uses.Members)
    ByUnion[Member->getParent()].push_back(Member);
  SmallVector<abi::UnionUse> Planned;
  for (const auto &[Union, Used] : ByUnion) {
    const SmallVector<const FieldDecl *> All = unionMembers(Union);
    if (Used.size() == 1)
      Planned.push_back(
          {unionId(Naming, Union), static_cast<uint32_t>(llvm::find(All, Used[0]) - All.begin())});
  }
  return Planned;
}

} // namespace sensorium
