// Applies the table of test frameworks (rt/abi/frameworks.h) to a translation unit.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace sensorium {

bool isFrameworkFile(llvm::StringRef Path);
bool isFrameworkNamespace(llvm::StringRef Name);

// Defines each framework's setting and its SENSORIUM_SAW_ macro when their time comes.
void watchFrameworkMacros(clang::Preprocessor &PP);

} // namespace sensorium
