// Applies a project's descriptions of its own types (rt/abi/type_view.h). One that does not fit its
// type is a compile error.
#pragma once

#include "clang-plugin/LibraryTypes.h"

#include <map>
#include <set>

namespace sensorium {

// By a tag's value, the index of a union's member.
using TagCases = std::map<uint64_t, size_t>;

// The names in those of `Views` that describe a type of this translation unit.
std::set<std::string> describedTypes(clang::ASTContext &Context, Names &Naming,
                                     llvm::ArrayRef<abi::TypeView> Views);

// Nothing if the record is to be shown by its fields.
MaybePlan describeTypeView(const LibraryType &Subject);

// Null if all are shown.
const std::vector<std::string> *declaredFields(TypeTable &Table, const clang::RecordDecl *Record);

// The tag is null unless a view of `Holder` gives one.
std::pair<const clang::FieldDecl *, TagCases>
declaredTag(TypeTable &Table, const clang::RecordDecl *Holder,
            llvm::ArrayRef<const clang::FieldDecl *> Members);

} // namespace sensorium
