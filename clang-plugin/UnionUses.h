// Which members of unions a function's body uses, and beside which values of a tag. It is noted
// before a focus rewrites the body.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/SetVector.h"

#include <vector>

namespace sensorium {

struct TaggedUse {
  const clang::FieldDecl *Tag;
  uint64_t Value;
  const clang::FieldDecl *Member;
};

struct UnionUses {
  llvm::SmallSetVector<const clang::FieldDecl *, 1> Members;
  std::vector<TaggedUse> Tagged;
};

UnionUses findUnionUses(const clang::FunctionDecl *Function);

} // namespace sensorium
