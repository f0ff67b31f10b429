// Applies the table of test frameworks (rt/abi/frameworks.h) to a translation unit.
#ifndef CLANG_PLUGIN_FRAMEWORKS_H
#define CLANG_PLUGIN_FRAMEWORKS_H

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

#endif
