// What is captured of each function, and the variable that carries those plans to the pass.
#ifndef CLANG_PLUGIN_FUNCTIONPLANS_H
#define CLANG_PLUGIN_FUNCTIONPLANS_H

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/Options.h"

#include "clang/AST/Decl.h"

namespace sensorium {

struct TracedFunction {
  const clang::FunctionDecl *Definition;
  llvm::StringRef File;
};

// Where the definition is written. An instance has the place of its first declaration.
clang::SourceLocation locationOf(const clang::FunctionDecl *Function);

// False only for a function that this translation unit will have no code for.
bool mayBeEmitted(clang::ASTContext &Context, const clang::FunctionDecl *Function);

// The parameters that are captured, after `this`.
llvm::SmallVector<clang::ParmVarDecl *> capturedParameters(const clang::FunctionDecl *Function);

// For the end of the translation unit, when every type that will be complete is.
clang::VarDecl *makePlansVariable(clang::ASTContext &Context, const Options &Opts,
                                  llvm::ArrayRef<TracedFunction> Functions,
                                  llvm::ArrayRef<const clang::CXXRecordDecl *> MadeUnseen,
                                  IsTracedFn IsTraced);

} // namespace sensorium

#endif
