// What is captured of each function, and the variable that carries those plans to the pass.
#pragma once

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/FocusedBody.h"
#include "clang-plugin/Options.h"
#include "clang-plugin/PointerUses.h"
#include "clang-plugin/UnionUses.h"

#include "clang-plugin/NamesUsed.h"
#include "clang/AST/Decl.h"

namespace sensorium {

struct TracedFunction {
  clang::FunctionDecl *Definition;
  llvm::StringRef File;
  // The rest is set before a focused function is rewritten.
  std::vector<PointerUse> Pointers = {};
  UnionUses Unions = {};
  std::unique_ptr<FocusedBody> Focus = nullptr;
  llvm::SmallVector<tags::Mark, 0> Marks = {};
  UsedNames NamesUsed = {};
  std::string Branches = {};
};

// Where the definition is written. An instance has the place of its first declaration.
clang::SourceLocation locationOf(const clang::FunctionDecl *Function);

// False only for a function that this translation unit will have no code for.
bool mayBeEmitted(clang::ASTContext &Context, const clang::FunctionDecl *Function);

// The parameters that are captured, after `this`, each with the name that it is shown by.
llvm::SmallVector<std::pair<clang::ParmVarDecl *, std::string>>
capturedParameters(const clang::FunctionDecl *Function);

// For the end of the translation unit, when every type that will be complete is.
clang::VarDecl *makePlansVariable(
    clang::ASTContext &Context, const Options &Opts, llvm::ArrayRef<TracedFunction> Functions,
    llvm::ArrayRef<const clang::CXXRecordDecl *> MadeUnseen,
    llvm::ArrayRef<const clang::CXXConstructorDecl *> UsedConstructors, IsTracedFn IsTraced);

} // namespace sensorium
