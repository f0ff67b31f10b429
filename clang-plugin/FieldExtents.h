// Pairs a field that points at or holds elements with the field that says how many are in use.
#pragma once

#include "clang-plugin/TypeTable.h"

namespace sensorium {

// The field that says how many of its elements there are, or null.
const clang::FieldDecl *boundOf(const clang::FieldDecl *Field);

// 0 if no other field of its record gives its extent.
abi::TableRef planWithExtent(TypeTable &Table, const clang::FieldDecl *Field);

} // namespace sensorium
