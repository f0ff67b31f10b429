// Recognises types of libstdc++, libc++, Abseil, Eigen and Qt by their names and their fields'
// names. A type that lacks an expected field is left to be shown as plain fields.
#pragma once

#include "clang-plugin/RecordFields.h"
#include "clang-plugin/TypeTable.h"

#include <optional>

namespace sensorium {

using MaybePlan = std::optional<abi::Type>;

MaybePlan describeLibraryType(TypeTable &Table, const clang::RecordDecl *Record);

// What a recogniser is given.
struct LibraryType {
  TypeTable &Table;
  const clang::RecordDecl *Record;

  // Each library's name for one field.
  std::optional<FieldPlace> field(llvm::ArrayRef<llvm::StringRef> Names) const {
    return findField(Table.Context, Record, Names);
  }
  // With packs spread out.
  llvm::SmallVector<clang::TemplateArgument> arguments() const;
  // Null if there is no such type argument.
  clang::QualType argument(size_t Index) const;
  // A plan of this kind with its data or first link at `First`.
  static abi::Type start(abi::TypeKind Kind, uint32_t First);
  // A plan that shows only this member, if there is one.
  MaybePlan wrapping(const std::optional<FieldPlace> &Inner) const;
  // The length is the number at `Length`, or runs to the pointer there.
  void setExtent(abi::Type &Plan, const FieldPlace &Length) const;
};

// `Name` is without the library's namespace.
MaybePlan describeStandardContainer(const LibraryType &Subject, llvm::StringRef Name);
MaybePlan describeEigenType(const LibraryType &Subject, llvm::StringRef Name);
MaybePlan describeQtType(const LibraryType &Subject, llvm::StringRef Name);

} // namespace sensorium
