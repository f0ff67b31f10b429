// Judges each pointer or reference parameter: how many elements it points at, and whether it is
// given to be read or to be filled.
#pragma once

#include "clang-plugin/PointerUses.h"
#include "rt/abi/plan.h"

#include "llvm/ADT/SetVector.h"

#include <map>
#include <optional>

namespace sensorium {

struct ArgumentPlan {
  std::optional<abi::RangeKind> Range;
  const clang::ParmVarDecl *Bound = nullptr;
  uint32_t Count = 0;
  bool IsGuessed = false; // Only names pair it with `Bound`, and it may be read past that.
  uint32_t Flags = 0;     // kIsUnused and the SlotFlags after it.
  llvm::SmallSetVector<const clang::FieldDecl *, 4> Overwritten;

  // For its callers.
  bool Reads = false; // Something that it has not written.
  bool IsText = false;
  bool IsWalked = false;
};

// A built-in, or one from a system header.
bool isLibraryFunction(const clang::FunctionDecl *Function);

class ArgumentPlanner {
public:
  // `Uses` must last.
  void add(const clang::FunctionDecl *Definition, const std::vector<PointerUse> &Uses);
  // Of a function that was added.
  const ArgumentPlan &plan(const clang::FunctionDecl *Function, unsigned Position);

private:
  struct Body {
    const clang::FunctionDecl *Definition;
    const std::vector<PointerUse> *Uses;
  };

  ArgumentPlan ofCallee(const PointerAccess &Pass);
  PointerUse withCallees(const PointerUse &Own, bool &IsText);
  void judgeWrites(const clang::ParmVarDecl *Parameter, const PointerUse &Use, ArgumentPlan &Plan);

  llvm::DenseMap<const clang::FunctionDecl *, Body> Bodies;
  std::map<std::pair<const clang::FunctionDecl *, unsigned>, ArgumentPlan> Plans;
  unsigned Depth = 0;
};

} // namespace sensorium
