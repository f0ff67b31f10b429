// What tells a function from the others of its name.
#ifndef CLANG_PLUGIN_SIGNATURES_H
#define CLANG_PLUGIN_SIGNATURES_H

#include "clang-plugin/Names.h"

namespace sensorium {

// `(int, const char*) const`; empty in C.
std::string signatureOf(Names &Naming, const clang::FunctionDecl *Function);

// Whether this unit declares another function of its name in its scope.
bool isOverloaded(const clang::FunctionDecl *Function);

} // namespace sensorium

#endif
