// Which files hold traced code: the project's own, as changed by --include and --exclude.
#pragma once

#include "clang-plugin/Options.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/GlobPattern.h"

#include <deque>
#include <string>
#include <vector>

namespace sensorium {

class TracedFiles {
public:
  enum class Verdict : char { Excluded, Untraced, Traced, Included };

  explicit TracedFiles(const Options &Opts);

  // `Path` comes from normalise.
  Verdict judge(llvm::StringRef Path, bool IsSystemHeader) const;
  // Absolute, and the real path unless a link leads out of the source directory.
  std::string normalise(llvm::StringRef Path) const;
  // The file that a #line directive in `Generated` means by `Name`, likewise normalised.
  std::string findNamedBy(llvm::StringRef Generated, llvm::StringRef Name) const;

private:
  struct Glob {
    llvm::GlobPattern Pattern;
    bool IsAbsolute;
    bool IsBareName;
  };

  std::vector<Glob> compile(const std::vector<std::string> &Globs);
  bool matches(const std::vector<Glob> &Globs, llvm::StringRef Path) const;

  std::string GivenRoot;
  std::string Root;
  std::string WorkTree;
  std::vector<std::string> BuildTrees;
  std::vector<std::string> SystemDirectories;
  std::deque<std::string> GlobTexts; // A GlobPattern points into its text.
  std::vector<Glob> Include;
  std::vector<Glob> Exclude;
};

} // namespace sensorium
