// Digests of source files as this compilation read them, which a later edit cannot change.
#pragma once

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringMap.h"

namespace sensorium {

class SourceDigests {
public:
  // SHA-256 in hex of the file `Path`, which holds `Location`; empty if it cannot be read.
  llvm::StringRef of(const clang::SourceManager &Sources, clang::SourceLocation Location,
                     llvm::StringRef Path);

private:
  llvm::StringMap<std::string> Known;
};

} // namespace sensorium
