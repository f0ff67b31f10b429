#include "clang-plugin/TestFiles.h"

#include "llvm-pass/Words.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace sensorium {

TestFiles::TestFiles(llvm::StringRef SourceDirectory) {
  if (llvm::sys::fs::real_path(SourceDirectory, Root))
    Root = SourceDirectory;
}

bool TestFiles::contains(llvm::StringRef Path) const {
  namespace path = llvm::sys::path;
  const llvm::StringRef Directory = Root;
  const auto [Own, OfRoot] = std::mismatch(path::begin(Path), path::end(Path),
                                           path::begin(Directory), path::end(Directory));
  // The tests may be a CMake project of their own, in a directory of the larger one.
  const bool IsInTestProject = OfRoot == path::end(Directory) &&
                               llvm::is_contained({"test", "tests"}, path::filename(Directory));
  return IsInTestProject || std::any_of(Own, path::end(Path), [](llvm::StringRef Part) {
           return Words(Part).saysTest();
         });
}

} // namespace sensorium
