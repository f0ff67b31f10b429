// What tells a function from the others of its name.
#pragma once

#include "clang-plugin/Names.h"

namespace sensorium {

// `(int, const char*) const`; empty in C.
std::string signatureOf(Names &Naming, const clang::FunctionDecl *Function);

// Whether this unit declares another function of its name in its scope.
bool isOverloaded(const clang::FunctionDecl *Function);

} // namespace sensorium
