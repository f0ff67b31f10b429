// The list of a translation unit's traced functions, from which the driver learns what a focus
// selects and which units it must recompile.
#ifndef CLANG_PLUGIN_FUNCTIONINDEX_H
#define CLANG_PLUGIN_FUNCTIONINDEX_H

#include "clang-plugin/FunctionPlans.h"

namespace sensorium {

// A line for each function: its qualified name, a tab, and its file.
void writeFunctionIndex(clang::ASTContext &Context, const Options &Opts,
                        llvm::ArrayRef<TracedFunction> Functions);

} // namespace sensorium

#endif
