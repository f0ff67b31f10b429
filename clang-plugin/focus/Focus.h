// Decides which traced functions are focused, and rewrites each at a moment when that is safe.
#pragma once

#include "clang-plugin/FunctionPlans.h"
#include "clang-plugin/focus/Rewriter.h"

namespace sensorium {

class Focus {
public:
  explicit Focus(llvm::ArrayRef<std::string> Specs) : Specs(Specs) {}

  // For a function that has just been defined: code may be generated for it at once.
  void applyIfUrgent(TracedFunction &Traced, IsTracedFn IsTraced);
  // For the end of the translation unit, when no template is left to instantiate and no constant to
  // check: markers would count against -fconstexpr-steps.
  void applyToRest(llvm::MutableArrayRef<TracedFunction> Functions, IsTracedFn IsTraced);

private:
  void apply(llvm::ArrayRef<TracedFunction *> Functions, IsTracedFn IsTraced);

  llvm::ArrayRef<std::string> Specs;
  MarkerKeys Keys;
  std::optional<Rewriter> Rewriting;
};

} // namespace sensorium
