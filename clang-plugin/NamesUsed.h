// What a body does with its parameters and with fields, by name. From it a question learns which
// parts of a value matter to the function, and where the function reaches beyond its captures.
#pragma once

#include "clang/AST/Decl.h"

#include <string>

namespace sensorium {

// The words of `fields_used` in docs/trace-format.md, between spaces. Call it before a focus
// rewrites the body.
std::string namesUsedBy(const clang::FunctionDecl *Function);

} // namespace sensorium
