// What a function's body does with what its pointer and reference parameters point at. It is noted
// before a focus rewrites the body, and judged later by ArgumentPlans, when its callees are known.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <vector>

namespace sensorium {

struct PointerAccess {
  enum Kind : char {
    Read,
    Write, // From the start on, or all over.
    Edit,  // Of some one place, or the pointer is kept for later.
    Pass,
  };
  // Of a call that the pointer is passed to.
  struct Argument {
    const clang::ParmVarDecl *Parameter = nullptr; // If it is one of the caller's own.
    uint64_t Constant = 0;
  };

  Kind How = Read;
  const clang::FieldDecl *Field = nullptr; // Null for the whole.
  bool IsAtStart = true;
  bool IsCertain = true; // No path through the function avoids it.
  bool StoresZero = false;

  const clang::FunctionDecl *Callee = nullptr; // Null if it is not known.
  unsigned Position = 0;
  bool IsAsConst = false;
  bool HasPrecision = false; // The call has a format with `%.*s`.
  std::vector<Argument> Arguments = {};
};

struct PointerUse {
  std::vector<PointerAccess> Accesses; // In the order in which they are evaluated.
  bool IsWalked = false;               // Elements after the first are reached.
  bool IsTestedForNul = false;         // In a loop's condition.
  uint64_t Reached = 0;                // So many elements certainly are.
  // Other parameters: numbers that may bound the walk, those of them that end a loop over it,
  // numbers that index an element, and pointers that it is compared with.
  llvm::SmallPtrSet<const clang::ParmVarDecl *, 2> Limits, LoopLimits, Indexes, Ends;
};

// What a pointer, a reference or a std::span points at; null for any other type.
clang::QualType targetOf(clang::QualType T);

// One for each parameter, or none if there is no pointer or reference among them.
std::vector<PointerUse> findPointerUses(const clang::FunctionDecl *Function);

} // namespace sensorium
