// Spells the places that a statement reads and writes, as C++ does: `n`, `this->n`, `v[i]`, `*out`.
#pragma once

#include "clang/AST/Expr.h"

#include <string>

namespace sensorium {

struct Place {
  std::string Written;   // As in the source.
  std::string WithHoles; // With abi::kIndexHole for each of `Indexes`.
  llvm::SmallVector<clang::Stmt **, 2> Indexes;
  const clang::ValueDecl *Root = nullptr;
  bool IsThroughPointer = false;
  bool IsInTemporary = false;
  bool IsInUnion = false;
};

// Whether it names a variable, a field, an element or what a pointer or an iterator points at.
bool isPlace(const clang::Expr *E);
Place spell(clang::Expr *E, const clang::ASTContext &Context);

// Where `Parent` holds `Child`.
clang::Stmt **slotOf(clang::Stmt *Parent, const clang::Stmt *Child);

} // namespace sensorium
