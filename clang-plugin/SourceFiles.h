// Which file a place is in, and whether that is traced. Under a #line directive it is the file that
// the directive names, since the compiler's lines are that file's.
#pragma once

#include "clang-plugin/BodyMarks.h"
#include "clang-plugin/TracedFiles.h"

#include "clang/Frontend/CompilerInstance.h"

namespace sensorium {

class SourceFiles {
public:
  struct File {
    std::string Path; // Empty for text that is in no file, such as the command line's macros.
    TracedFiles::Verdict Verdict = TracedFiles::Verdict::Untraced;

    bool isTraced() const { return Verdict >= TracedFiles::Verdict::Traced; }
  };

  SourceFiles(const clang::CompilerInstance &Compiler, const Options &Opts);

  const File &at(clang::SourceLocation FileLocation);

private:
  const File &named(llvm::StringRef Name, clang::SourceLocation FileLocation);
  File underDirective(llvm::StringRef Name, const File &Real) const;

  const clang::SourceManager &Sources;
  const bool IsPreprocessed;
  const TracedFiles Files;
  llvm::StringMap<File> Known;
};

// The place whose file and line a function is shown with. That is its name's, unless a generator
// wrote it around code from a traced file, as around a grammar's actions: then where that starts.
clang::SourceLocation homeOf(const clang::FunctionDecl *Function, IsTracedFn IsTraced);

} // namespace sensorium
