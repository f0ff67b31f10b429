// The list of a translation unit's traced functions, from which the driver learns what a focus
// selects and which units it must recompile.
#pragma once

#include "clang-plugin/FunctionPlans.h"

namespace sensorium {

// The first character of each line says what the rest is:
//   S  the unit's source file         *  a spec of the focus that it was compiled under
//   @  the file of the next functions +  a function's qualified name; - if it has no code here
//   T  the name in a description of a type, if the unit has such a type
void writeFunctionIndex(clang::ASTContext &Context, const Options &Opts,
                        llvm::ArrayRef<TracedFunction> Functions);

} // namespace sensorium
