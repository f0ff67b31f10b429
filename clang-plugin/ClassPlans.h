// Plans for the classes that the runtime may meet only by their type_info (abi::Class).
#pragma once

#include "clang-plugin/FunctionPlans.h"
#include "clang-plugin/TypeTable.h"

namespace sensorium {

// Of those that this unit constructs, throws or catches, or whose what() it defines.
std::vector<abi::Class> planClasses(TypeTable &Table,
                                    llvm::ArrayRef<const clang::CXXConstructorDecl *> Used,
                                    llvm::ArrayRef<TracedFunction> Functions, IsTracedFn IsTraced);

} // namespace sensorium
