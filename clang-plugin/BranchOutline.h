// Which lines of a function each of its conditions guards, and which its jumps pass over.
#pragma once

#include "clang/AST/Decl.h"

#include <string>

namespace sensorium {

// The `branches` of docs/trace-format.md. Ask before the body is rewritten for a focus.
std::string outlineOfBranches(const clang::FunctionDecl *Function);

} // namespace sensorium
