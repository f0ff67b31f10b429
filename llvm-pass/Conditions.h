// What a branch's condition is computed from, looking back through the function's locals.
#pragma once

#include "llvm-pass/Callees.h"

namespace sensorium {

struct ConditionInputs {
  void add(const llvm::Value &Condition, const llvm::TargetLibraryInfo &Library);

  // As in a helper that compares two values.
  bool judgesArguments() const { return HasArgument && Calls.empty(); }
  // As in `if (verbose)` and `if (failures > 0)`.
  bool isFlag() const { return !HasArgument && Calls.empty() && IsComparedWithZero; }

  bool HasArgument = false; // Itself, and not a field behind it.
  bool IsComparedWithZero = true;
  llvm::SmallVector<const llvm::CallBase *, 2> Calls; // But for comparisons and standard functions.
  llvm::SmallVector<llvm::StringRef, 2> Variables;
};

} // namespace sensorium
