#include "clang-plugin/TracedFiles.h"

#include "clang-plugin/Frameworks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <optional>

using namespace llvm;

namespace sensorium {
namespace {

std::string absolutePath(StringRef Path) {
  SmallString<256> Result(Path);
  std::ignore = sys::fs::make_absolute(Result);
  sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

std::string realPath(StringRef Path) {
  SmallString<256> Result;
  return sys::fs::real_path(Path, Result) ? absolutePath(Path) : Result.str().str();
}

std::optional<StringRef> relativeTo(StringRef Directory, StringRef Path) {
  if (Path.consume_front(Directory.rtrim('/')) && Path.consume_front("/"))
    return Path;
  return std::nullopt;
}

bool isDependency(StringRef Relative) {
  static const Regex Directory("(^|/)(_?deps|(third|3rd)[-_]?party|vendor(ed)?|extern(als?)?|"
                               "submodules|subprojects|vcpkg(_installed)?|node_modules)/",
                               Regex::IgnoreCase);
  return Directory.match(Relative);
}

} // namespace

TracedFiles::TracedFiles(const Options &Opts)
    : GivenRoot(absolutePath(Opts.Root)), Root(realPath(Opts.Root)),
      WorkTree(Opts.WorkTree.empty() ? Root : realPath(Opts.WorkTree)) {
  for (const std::string &Tree : Opts.BuildTrees) {
    // A build tree that holds the sources would leave nothing to trace.
    if (std::string Real = realPath(Tree); Real != Root && !relativeTo(Real, Root))
      BuildTrees.push_back(std::move(Real));
  }
  for (const std::string &Directory : Opts.SystemDirectories)
    SystemDirectories.push_back(realPath(Directory));
  Include = compile(Opts.Include);
  Exclude = compile(Opts.Exclude);
}

std::vector<TracedFiles::Glob> TracedFiles::compile(const std::vector<std::string> &Globs) {
  std::vector<Glob> Result;
  for (StringRef Text : Globs) {
    const bool IsBareName = !Text.rtrim('/').contains('/');
    Text.consume_front("./");
    Text = Text.rtrim('/');
    const bool IsAbsolute = Text.starts_with("/") || Text.starts_with("..");
    const std::string Whole =
        Text.starts_with("..") ? absolutePath(Root + "/" + Text.str()) : Text.str();
    std::string WithoutLevel = Whole; // `**/` also stands for no directory at all.
    if (const size_t At = Whole.find("**/"); At != std::string::npos)
      WithoutLevel.erase(At, 3);
    for (const std::string &Form : {Whole, WithoutLevel})
      Result.push_back(
          {cantFail(GlobPattern::create(GlobTexts.emplace_back(Form))), IsAbsolute, IsBareName});
  }
  return Result;
}

// A glob that names a directory takes in all that lies under it.
bool TracedFiles::matches(const std::vector<Glob> &Globs, StringRef Path) const {
  const StringRef Relative = relativeTo(Root, Path).value_or("");
  return any_of(Globs, [&](const Glob &Candidate) {
    for (StringRef Part = Candidate.IsAbsolute ? Path : Relative; !Part.empty() && Part != "/";
         Part = sys::path::parent_path(Part)) {
      if (Candidate.Pattern.match(Part) ||
          (Candidate.IsBareName && Candidate.Pattern.match(sys::path::filename(Part))))
        return true;
    }
    return false;
  });
}

std::string TracedFiles::normalise(StringRef Path) const {
  std::string Real = realPath(Path);
  if (relativeTo(Root, Real))
    return Real;
  const std::string Given = absolutePath(Path);
  for (const StringRef Base : {StringRef(Root), StringRef(GivenRoot)}) {
    if (const auto Relative = relativeTo(Base, Given); Relative && sys::fs::equivalent(Given, Real))
      return Root + "/" + Relative->str();
  }
  return Real;
}

// The name is relative to wherever the generator ran, which is mostly the source directory that
// stands for its output's, or one above that.
std::string TracedFiles::findNamedBy(StringRef Generated, StringRef Name) const {
  if (sys::path::is_absolute(Name))
    return normalise(Name);
  const StringRef Beside = sys::path::parent_path(Generated);
  std::string Start = Beside.str();
  for (const std::string &Tree : BuildTrees)
    if (const std::optional<StringRef> Relative = relativeTo(Tree, Generated))
      Start = sys::path::parent_path(Root + "/" + Relative->str());
  SmallVector<StringRef> Directories = {Beside};
  for (StringRef Above = Start; Above.size() >= WorkTree.size() && Above != "/";
       Above = sys::path::parent_path(Above))
    Directories.push_back(Above);
  Directories.push_back(".");
  for (const StringRef Directory : Directories)
    if (const std::string Candidate = (Directory + "/" + Name).str(); sys::fs::exists(Candidate))
      return normalise(Candidate);
  return normalise((Beside + "/" + Name).str());
}

TracedFiles::Verdict TracedFiles::judge(StringRef Path, bool IsSystemHeader) const {
  if (matches(Exclude, Path))
    return Verdict::Excluded;
  if (matches(Include, Path))
    return Verdict::Included;
  std::optional<StringRef> Relative = relativeTo(Root, Path);
  if (!Relative)
    Relative = relativeTo(WorkTree, Path);
  const auto holdsPath = [&](StringRef Directory) {
    return relativeTo(Directory, Path).has_value();
  };
  // CMake's precompiled header makes a system header of everything that it includes.
  const bool IsSystem = IsSystemHeader && any_of(SystemDirectories, holdsPath);
  return Relative && !IsSystem && none_of(BuildTrees, holdsPath) && !isDependency(*Relative) &&
                 !isFrameworkFile(*Relative)
             ? Verdict::Traced
             : Verdict::Untraced;
}

} // namespace sensorium
