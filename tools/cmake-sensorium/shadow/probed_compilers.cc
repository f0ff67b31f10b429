#include "tools/cmake-sensorium/shadow/probed_compilers.h"

#include <map>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "query/base/digest.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "rt/abi/type_view.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/fetched_sources.h"
#include "tools/cmake-sensorium/shadow/flag_checker.h"
#include "tools/cmake-sensorium/shadow/focus.h"
#include "tools/cmake-sensorium/shadow/probe_flags.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

// Every spec that has been asked for since the tree was made, one to a line.
constexpr char kFocusFile[] = "focus";

std::vector<fs::path> ObjectsIn(const fs::path& tree) {
  std::vector<fs::path> objects;
  std::error_code error;
  for (fs::recursive_directory_iterator it(tree, error), end; !error && it != end;
       it.increment(error)) {
    const fs::path extension = it->path().extension();
    if ((extension == ".o" || extension == ".pch") &&
        absl::StrContains(it->path().string(), "/CMakeFiles/")) {
      objects.push_back(it->path());
    }
  }
  return objects;
}

}  // namespace

// CMake derives the names of llvm-ar and its like from the compiler's.
fs::path ProbedCompilers::Script(Language language) const {
  return project_.state_dir() /
         absl::StrCat(language == Language::kC ? "clang-" : "clang++-", clang_.major_version());
}

fs::path ProbedCompilers::ScannerScript() const { return project_.state_dir() / "scan-modules"; }

fs::path ProbedCompilers::FlagCacheDirectory() const {
  return project_.state_dir() / "flags" / clang_.version;
}

CMakeCache ProbedCompilers::Entries() const {
  CMakeCache cache;
  cache["CMAKE_C_COMPILER"] = cache["SENSORIUM_C_COMPILER"] = {"FILEPATH", Script(Language::kC)};
  cache["CMAKE_CXX_COMPILER"] =
      cache["SENSORIUM_CXX_COMPILER"] = {"FILEPATH", Script(Language::kCxx)};
  cache["CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS"] = {"FILEPATH", ScannerScript()};
  // From 3.28 on CMake scans every C++20 source for modules, though few projects have any.
  if (clang_.scanner.empty()) cache["CMAKE_CXX_SCAN_FOR_MODULES"] = {"BOOL", "OFF"};
  return cache;
}

absl::Status ProbedCompilers::Write(const std::set<std::string>& focus) const {
  ProbeSettings probes{project_.source_dir,
                       {project_.shadow_dir},
                       options_.include,
                       options_.exclude,
                       options_.text_views};
  if (!project_.build_dir.empty() && !project_.BuildsInSource()) {
    probes.build_dirs.push_back(project_.build_dir);
  }
  for (const auto& [variable, directory] : FetchedSources(project_)) {
    if (project_.BuildsInSource() || !IsWithin(directory, project_.build_dir))
      probes.build_dirs.push_back(directory);
  }
  const std::string version = Digest()
                                  .Add(clang_.version)
                                  .AddContents(installation_.plugin())
                                  .AddContents(installation_.pass())
                                  .AddContents(installation_.listeners())
                                  .AddContents(installation_.compiler_wrapper())
                                  .Hex();
  const auto script = [&](Language language) {
    return WrapperScript(
        {.clang = clang_.path,
         .driver = language,
         .installation = installation_,
         .shadow_dir = project_.shadow_dir,
         .flag_cache = FlagCacheDirectory(),
         .default_standard = DefaultStandardFlag(project_, language == Language::kC ? "C" : "CXX"),
         .probe_flags = ProbeCompileFlags(installation_, probes)},
        version);
  };
  // Any change but one of focus makes every object stale.
  const fs::path stamp = project_.state_dir() / "probes";
  const std::string settings = Digest().Add(script(Language::kC)).Add(script(Language::kCxx)).Hex();
  if (ReadFile(stamp) != settings) SENSORIUM_TRY(RemoveObjects());
  probes.focus.assign(focus.begin(), focus.end());
  for (const Language language : {Language::kC, Language::kCxx}) {
    SENSORIUM_TRY(UpdateFile(Script(language), script(language), 0755));
  }
  SENSORIUM_TRY(
      UpdateFile(ScannerScript(), ScannerScriptText(Script(Language::kCxx), clang_), 0755));
  SENSORIUM_TRY(UpdateFile(project_.state_dir() / kFocusFile, absl::StrJoin(focus, "\n")));
  return UpdateFile(stamp, settings);
}

std::set<std::string> ProbedCompilers::CompiledFocus() const {
  return absl::StrSplit(ReadFile(project_.state_dir() / kFocusFile).value_or(""), '\n',
                        absl::SkipEmpty());
}

absl::Status ProbedCompilers::ApplyFocus() const {
  if (options_.focus.empty()) return absl::OkStatus();
  std::set<std::string> focus = CompiledFocus();
  focus.insert(options_.focus.begin(), options_.focus.end());
  SENSORIUM_TRY(Write(focus));
  for (const fs::path& object : ObjectsIn(project_.shadow_dir)) {
    const std::optional<UnitIndex> unit = ReadIndex(object);
    if (unit && NeedsRecompiling(*unit, options_.focus)) SENSORIUM_TRY(RemoveAll(object));
  }
  return absl::OkStatus();
}

// Only a finished build knows every function: the sources may have changed since the last one.
absl::Status ProbedCompilers::CheckFocus() const {
  NameUnknownTypes();
  if (options_.focus.empty()) return absl::OkStatus();
  const TracedFunctions functions(ObjectsIn(project_.shadow_dir));
  std::set<std::string> focus = CompiledFocus();
  std::vector<std::string> misses;
  for (const std::string& spec : options_.focus) {
    const absl::Status selects = functions.CheckFocus(spec);
    if (selects.ok()) continue;
    misses.emplace_back(selects.message());
    focus.erase(spec);
  }
  if (!misses.empty()) SENSORIUM_TRY(Write(focus));
  if (!options_.window.empty()) {
    const absl::Status selects = functions.CheckWindow(options_.window);
    if (!selects.ok()) misses.emplace_back(selects.message());
  }
  return misses.empty() ? absl::OkStatus() : absl::NotFoundError(absl::StrJoin(misses, "\n"));
}

// The step that failed may be a test, run for the sake of a focus that is misspelled.
void ProbedCompilers::NameFocusMisses() const {
  if (options_.focus.empty()) return;
  const TracedFunctions so_far(ObjectsIn(project_.shadow_dir));
  for (const std::string& spec : options_.focus) {
    if (const absl::Status selects = so_far.CheckFocus(spec); !selects.ok())
      Say(absl::StrCat("before the build failed: ", selects.message()));
  }
}

void ProbedCompilers::NameUnknownTypes() const {
  std::set<std::string> unknown;
  for (const std::string& spelling : options_.text_views) {
    if (const auto view = abi::ParseTypeView(spelling)) unknown.insert(view->type);
  }
  if (unknown.empty()) return;
  for (const fs::path& object : ObjectsIn(project_.shadow_dir)) {
    const UnitIndex unit = ReadIndex(object).value_or(UnitIndex());
    for (const std::string& type : unit.described_types) unknown.erase(type);
  }
  for (const std::string& type : unknown) {
    Say(absl::StrCat("warning: the description of '", type,
                     "' has no effect: nothing that was built has a struct, class or union of "
                     "that name; correct it in sensorium.toml or --type-view"));
  }
}

void ProbedCompilers::NameDroppedFlags(const CodeModel& model) const {
  std::map<Language, std::set<std::string>> flags;
  for (const auto& [language, text] : model.flags) {
    const CompilerCommand command =
        ParseCompilerCommand(SplitWords(text), language, project_.shadow_dir);
    for (const size_t position : command.flags) flags[language].insert(command.words[position]);
  }
  std::set<std::string> dropped;
  for (const auto& [language, used] : flags) {
    dropped.merge(FlagChecker(clang_.path, FlagCacheDirectory()).Rejected(language, used));
  }
  if (!dropped.empty())
    Say("left out, as Clang does not take them: " + absl::StrJoin(dropped, " "));
}

absl::Status ProbedCompilers::RemoveObjects() const {
  for (const fs::path& object : ObjectsIn(project_.shadow_dir)) SENSORIUM_TRY(RemoveAll(object));
  return absl::OkStatus();
}

absl::Status ProbedCompilers::RemoveUnfinishedObjects() const {
  for (const fs::path& object : ObjectsIn(project_.shadow_dir)) {
    if (object.extension() == ".o" && !ReadIndex(object)) SENSORIUM_TRY(RemoveAll(object));
  }
  return absl::OkStatus();
}

}  // namespace sensorium::driver
