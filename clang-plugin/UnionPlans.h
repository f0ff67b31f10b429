// Plans the choice of the one member of a union that is read.
#pragma once

#include "clang-plugin/TypeTable.h"

namespace sensorium {

// Those that have a name or are anonymous records, in the order of the plan's members.
llvm::SmallVector<const clang::FieldDecl *> unionMembers(const clang::RecordDecl *Union);

// `Holder` is the field whose siblings may hold the tag, or null.
abi::Type describeUnion(TypeTable &Table, const clang::RecordDecl *Union,
                        const clang::FieldDecl *Holder);

// For each union of which the function uses just one member.
llvm::SmallVector<abi::UnionUse> planUnionUses(Names &Naming, const UnionUses &Uses);

} // namespace sensorium
