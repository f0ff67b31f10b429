// The fields of a struct, class or union, with those of its bases.
#pragma once

#include "clang-plugin/TypeTable.h"

#include <optional>

namespace sensorium {

abi::Type describeFields(TypeTable &Table, const clang::RecordDecl *Record);

// The innermost base that shares the record's address. An object seen through any class between the
// two is one object, while a first member at that address is another.
const clang::RecordDecl *familyOf(clang::ASTContext &Context, const clang::RecordDecl *Record);

struct FieldPlace {
  uint32_t Offset;
  clang::QualType Type;
  bool IsBitField = false;
};

// The least deeply nested field with one of these names, looking inside fields and bases.
std::optional<FieldPlace> findField(clang::ASTContext &Context, const clang::RecordDecl *Record,
                                    llvm::ArrayRef<llvm::StringRef> Names);

// Calls `Visit` on the record and on each non-virtual base, bases first, with its offset.
void forEachSubobject(clang::ASTContext &Context, const clang::RecordDecl *Record, uint64_t Offset,
                      llvm::function_ref<void(const clang::RecordDecl *, uint64_t)> Visit);

} // namespace sensorium
