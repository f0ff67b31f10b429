// Finds the classes whose objects this translation unit can make without a probe running.
#pragma once

#include "clang-plugin/FunctionPlans.h"

#include "clang/AST/DeclCXX.h"

namespace sensorium {

// Those of `Used` that are implicit, defaulted or defined in untraced code, by class. A class with
// no constructor of the program's own is left out, since none of its objects is ever seen made.
llvm::SmallVector<const clang::CXXRecordDecl *>
classesMadeUnseen(llvm::ArrayRef<const clang::CXXConstructorDecl *> Used,
                  llvm::ArrayRef<TracedFunction> Traced, IsTracedFn IsTraced);

} // namespace sensorium
