// Which files are test code by their paths.
#pragma once

#include "llvm/ADT/SmallString.h"

namespace sensorium {

class TestFiles {
public:
  explicit TestFiles(llvm::StringRef SourceDirectory);

  // Whether `test` is a word of this real path, leaving out the directories above the project.
  bool contains(llvm::StringRef Path) const;

private:
  llvm::SmallString<256> Root;
};

} // namespace sensorium
