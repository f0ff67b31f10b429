// Builds a translation unit's type table (rt/abi/plan.h) from its types' layouts.
#pragma once

#include "clang-plugin/Names.h"
#include "clang-plugin/Options.h"
#include "clang-plugin/UnionUses.h"
#include "rt/abi/plan.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringMap.h"

#include <deque>
#include <string>

namespace sensorium {

class TypeTable {
public:
  TypeTable(clang::ASTContext &Context, Names &Naming, llvm::ArrayRef<abi::TypeView> TypeViews);

  // The plan is filled in by finish(), so types may refer to each other.
  abi::TableRef plan(clang::QualType T) { return reserve(T, Hops); }
  abi::TableRef planPointee(clang::QualType T) { return reserve(T, Hops + 1); }
  // A plan of its own, for one field of this type.
  abi::TableRef add(clang::QualType T, abi::Type Plan);
  abi::TableRef text(llvm::StringRef Text);
  template <typename T> abi::TableRef array(llvm::ArrayRef<T> Items) {
    return append(Items.data(), Items.size() * sizeof(T), alignof(T));
  }
  void setHead(llvm::ArrayRef<const clang::CXXRecordDecl *> MadeUnseen,
               llvm::ArrayRef<abi::Class> Classes);
  const std::string &finish();

  // For the planners of records and library types.
  abi::Type describe(clang::QualType T);
  abi::Type pointerTo(clang::QualType Pointee, uint16_t Flags);
  // One that may stand for a range.
  abi::Type rawPointerTo(clang::QualType Pointee, uint16_t Flags);
  void setMembers(abi::Type &Owner, llvm::ArrayRef<abi::Member> Members);
  // As its type_info has it.
  std::string typeInfoName(clang::QualType T);
  // Both are 0 for a type with no layout.
  uint32_t sizeOf(clang::QualType T) const;
  uint32_t alignmentOf(clang::QualType T) const;

  clang::ASTContext &Context;
  Names &Naming;
  const llvm::ArrayRef<abi::TypeView> TypeViews;
  std::vector<TaggedUse> TaggedUses; // Of all the unit's functions.
  // The fields that those functions use together with the field that names give as their bound.
  llvm::SmallPtrSet<const clang::FieldDecl *, 8> BoundedFields;

private:
  // With whether it is spelled as bytes, which the canonical type does not tell.
  using Key = llvm::PointerIntPair<const clang::Type *, 1, bool>;
  struct Entry {
    clang::QualType Spelled;
    abi::TableRef Ref = 0;
    unsigned Hops = 0;
    bool Done = false;
  };

  abi::TableRef reserve(clang::QualType T, unsigned AtHops);
  abi::TableRef append(const void *Data, size_t Size, size_t Alignment);
  void addNameAndSize(clang::QualType T, abi::Type &Plan);
  abi::Type describeArray(const clang::ArrayType *Array);
  abi::Type describeEnum(const clang::EnumDecl *Enum);
  abi::Type describeNumber(clang::QualType T);

  const std::unique_ptr<clang::MangleContext> Mangler{Context.createMangleContext()};
  std::string Bytes;
  llvm::StringMap<abi::TableRef> Texts;
  llvm::DenseMap<Key, Entry> Entries;
  std::deque<Key> Pending; // Nearest to an argument first.
  unsigned Hops = 0;       // Pointers between an argument and the type in hand.
};

bool isTextUnit(clang::QualType T);
// Signed or unsigned char, or std::byte.
bool isByte(clang::QualType T);
// Any other text unit.
bool isLetter(clang::QualType T);
// Whether a pointer to it is read up to a NUL: `unsigned char`, but not `uint8_t`.
bool isCStringPointee(clang::QualType T);

} // namespace sensorium
