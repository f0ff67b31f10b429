// Facts about a body that its IR cannot show: what each catch clause does with its exception, and
// which calls have their error results thrown away. The pass finds them again by line and column.
#pragma once

#include "clang-plugin/Names.h"
#include "llvm-pass/Tags.h"

namespace sensorium {

// Calls `Visit` with each statement and its parent, without recursion.
void forEachStatement(const clang::Stmt *Root, bool IntoLambdas,
                      llvm::function_ref<void(const clang::Stmt *, const clang::Stmt *)> Visit);

// Whether the text at a place in a file is traced code.
using IsTracedFn = llvm::function_ref<bool(clang::SourceLocation)>;

llvm::SmallVector<tags::Mark> findMarks(const clang::FunctionDecl *Function, Names &Naming,
                                        IsTracedFn IsTraced);

} // namespace sensorium
