#include "clang-plugin/SourceFiles.h"

#include "clang-plugin/FunctionPlans.h"
#include "clang-plugin/Listeners.h"

#include "clang/Basic/SourceManagerInternals.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace sensorium {
namespace {

bool hasDirectives(const SourceManager &Sources, FileID File) {
  const SrcMgr::SLocEntry &Entry = Sources.getSLocEntry(File);
  return Entry.isFile() && Entry.getFile().hasLineDirectives();
}

// Empty unless a directive names another file. A generator names its own output in many ways.
StringRef otherNameAt(const SourceManager &Sources, SourceLocation FileLocation) {
  if (FileLocation.isInvalid() || !hasDirectives(Sources, Sources.getFileID(FileLocation)))
    return "";
  const PresumedLoc Presumed = Sources.getPresumedLoc(FileLocation);
  const StringRef Name = Presumed.isValid() ? Presumed.getFilename() : "";
  const StringRef Real = Sources.getFilename(FileLocation);
  const bool IsOwn =
      Name == Real || (llvm::sys::path::is_relative(Name) &&
                       llvm::sys::path::filename(Name) == llvm::sys::path::filename(Real));
  return IsOwn ? "" : Name;
}

} // namespace

SourceFiles::SourceFiles(const CompilerInstance &Compiler, const Options &Opts)
    : Sources(Compiler.getSourceManager()),
      IsPreprocessed(Compiler.getFrontendOpts().Inputs.front().isPreprocessed()), Files(Opts) {}

const SourceFiles::File &SourceFiles::named(StringRef Name, SourceLocation FileLocation) {
  const auto [Entry, IsNew] = Known.try_emplace(Name);
  File &Result = Entry->second;
  if (IsNew && !Name.empty()) {
    Result.Path = Files.normalise(Name);
    if (!Name.starts_with(listenerDirectory()))
      Result.Verdict = Files.judge(Result.Path, Sources.isInSystemHeader(FileLocation));
  }
  return Result;
}

// Either file can have the code traced, and either can exclude it.
SourceFiles::File SourceFiles::underDirective(StringRef Name, const File &Real) const {
  File Result{Files.findNamedBy(Real.Path, Name), Real.Verdict};
  const TracedFiles::Verdict Own = Files.judge(Result.Path, /*IsSystemHeader=*/false);
  if (Own == TracedFiles::Verdict::Excluded)
    Result.Verdict = Own;
  else if (Real.Verdict != TracedFiles::Verdict::Excluded && llvm::sys::fs::exists(Result.Path))
    Result.Verdict = std::max(Own, Real.Verdict);
  return Result;
}

const SourceFiles::File &SourceFiles::at(SourceLocation FileLocation) {
  const StringRef RealName = Sources.getFilename(FileLocation);
  const StringRef Other = otherNameAt(Sources, FileLocation);
  // In preprocessed input, as under -save-temps, the directives are all that tells files apart.
  if (Other.empty() || IsPreprocessed)
    return named(Other.empty() ? RealName : Other, FileLocation);
  const File &Real = named(RealName, FileLocation);
  const auto [Entry, IsNew] = Known.try_emplace((RealName + "\n" + Other).str());
  if (IsNew)
    Entry->second = underDirective(Other, Real);
  return Entry->second;
}

SourceLocation homeOf(const FunctionDecl *Function, IsTracedFn IsTraced) {
  SourceManager &Sources = Function->getASTContext().getSourceManager();
  const SourceLocation Name = Sources.getExpansionLoc(locationOf(Function));
  const auto [File, Start] = Sources.getDecomposedLoc(Name);
  if (Name.isInvalid() || !hasDirectives(Sources, File))
    return Name;
  const auto [EndFile, End] = Sources.getDecomposedExpansionLoc(Function->getEndLoc());
  SourceLocation Home = Name;
  for (const LineEntry *Directive = Sources.getLineTable().FindNearestLineEntry(File, End);
       EndFile == File && Directive && Directive->FileOffset > Start;
       Directive = Sources.getLineTable().FindNearestLineEntry(File, Directive->FileOffset - 1)) {
    const size_t NextLine = Sources.getBufferData(File).find('\n', Directive->FileOffset) + 1;
    const SourceLocation Place = Sources.getComposedLoc(File, NextLine);
    if (const StringRef Other = otherNameAt(Sources, Place); !Other.empty() && IsTraced(Place))
      Home = Place;
  }
  return Home != Name && !otherNameAt(Sources, Name).empty() && IsTraced(Name) ? Name : Home;
}

} // namespace sensorium
