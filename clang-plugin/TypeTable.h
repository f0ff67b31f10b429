// Builds a translation unit's type table (rt/abi/plan.h) from its types' layouts.
#ifndef CLANG_PLUGIN_TYPETABLE_H
#define CLANG_PLUGIN_TYPETABLE_H

#include "clang-plugin/Names.h"
#include "clang-plugin/Options.h"
#include "rt/abi/plan.h"

#include "llvm/ADT/StringMap.h"

#include <deque>
#include <string>

namespace sensorium {

class TypeTable {
public:
  TypeTable(clang::ASTContext &Context, Names &Naming, llvm::ArrayRef<TextView> TextViews);

  // The plan is filled in by finish(), so types may refer to each other.
  abi::TableRef plan(clang::QualType T) { return reserve(T, Hops); }
  abi::TableRef text(llvm::StringRef Text);
  template <typename T> abi::TableRef array(llvm::ArrayRef<T> Items) {
    return append(Items.data(), Items.size() * sizeof(T), alignof(T));
  }
  void setMadeUnseen(llvm::ArrayRef<const clang::CXXRecordDecl *> Classes);
  const std::string &finish();

  // For the planners of records and library types.
  abi::Type describe(clang::QualType T);
  abi::Type pointerTo(clang::QualType Pointee, uint8_t Flags);
  void setMembers(abi::Type &Owner, llvm::ArrayRef<abi::Member> Members);
  // Both are 0 for a type with no layout.
  uint32_t sizeOf(clang::QualType T) const;
  uint32_t alignmentOf(clang::QualType T) const;

  clang::ASTContext &Context;
  Names &Naming;
  const llvm::ArrayRef<TextView> TextViews;

private:
  struct Entry {
    abi::TableRef Ref = 0;
    unsigned Hops = 0;
    bool Done = false;
  };

  abi::TableRef reserve(clang::QualType T, unsigned AtHops);
  abi::TableRef append(const void *Data, size_t Size, size_t Alignment);
  abi::Type describeArray(const clang::ArrayType *Array);
  abi::Type describeEnum(const clang::EnumDecl *Enum);
  abi::Type describeNumber(clang::QualType T);

  std::string Bytes;
  llvm::StringMap<abi::TableRef> Texts;
  llvm::DenseMap<const clang::Type *, Entry> Entries;
  std::deque<const clang::Type *> Pending; // Nearest to an argument first.
  unsigned Hops = 0;                       // Pointers between an argument and the type in hand.
};

bool isTextUnit(clang::QualType T);

} // namespace sensorium

#endif
