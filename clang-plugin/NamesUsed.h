// What a body does with its parameters and with fields, by name. From it a question learns which
// parts of a value matter to the function, and where the function reaches beyond its captures.
#pragma once

#include "clang/AST/Decl.h"

#include <string>

namespace sensorium {

struct UsedNames {
  std::string Words; // Those of `fields_used` in docs/trace-format.md, between spaces.
  // The fields that it indexes up to their bound, or gives to a library together with that.
  llvm::SmallVector<const clang::FieldDecl *, 0> BoundedFields;
};

// Call it before a focus rewrites the body.
UsedNames namesUsedBy(const clang::FunctionDecl *Function);

} // namespace sensorium
