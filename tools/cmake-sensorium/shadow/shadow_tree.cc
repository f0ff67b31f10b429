#include "tools/cmake-sensorium/shadow/shadow_tree.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "rt/abi/control.h"
#include "tools/cmake-sensorium/shadow/build_log.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/digest.h"
#include "tools/cmake-sensorium/shadow/fetched_sources.h"
#include "tools/cmake-sensorium/shadow/flag_oracle.h"
#include "tools/cmake-sensorium/shadow/focus.h"
#include "tools/cmake-sensorium/shadow/shadow_cache.h"
#include "tools/cmake-sensorium/shadow/source_guard.h"
#include "tools/cmake-sensorium/support/console.h"
#include "tools/cmake-sensorium/support/errors.h"
#include "tools/cmake-sensorium/support/words.h"

namespace sensorium::driver {
namespace {

constexpr size_t kNamesShown = 5;
// Every spec that has been asked for since the tree was made, one to a line.
constexpr char kFocusFile[] = "focus";

UniqueFd WaitForTurn(const fs::path& tree) {
  UniqueFd lock = TryLockDirectory(tree);
  if (lock.valid() || !IsDirectory(tree)) return lock;
  Say(absl::StrCat("waiting for another cmake-sensorium to finish with ", tree.string()));
  return LockDirectory(tree);
}

bool WasDeleted(const UniqueFd& directory, const fs::path& path) {
  const UniqueFd current(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return !SameDestination(directory.get(), current.get());
}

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

// Build tools do not know that an object depends on the probes, but they remake a missing one.
absl::Status RemoveObjects(const fs::path& tree) {
  for (const fs::path& object : ObjectsIn(tree)) SENSORIUM_TRY(RemoveAll(object));
  return absl::OkStatus();
}

// Runs a long step with its output in `log`, which is shown only if the step fails.
absl::Status RunLogged(Command command, const std::string& activity, const fs::path& log,
                       const std::function<void(const ExitStatus&)>& on_end, const char* remedy) {
  const UniqueFd file(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  LineSplitter lines;
  command.interrupt_descendants = true;
  command.on_output = [&, also = command.on_output](std::string_view chunk) {
    if (also) also(chunk);
    WriteAll(file.get(), chunk);
    lines.Feed(chunk, [&activity](std::string_view line) {
      if (const auto progress = BuildProgress(line)) ShowProgress(activity + " " + *progress);
    });
  };
  ShowProgress(activity);
  const absl::StatusOr<ExitStatus> status = RunCommand(command);
  ClearProgress();
  if (!status.ok()) return status.status();
  if (on_end) on_end(*status);
  if (InterruptSignal() != 0) return absl::CancelledError("interrupted while " + activity);
  if (status->ok()) return absl::OkStatus();
  return Problem(absl::StrCat(activity, " the shadow tree failed:",
                              FailureExcerpt(ReadFile(log).value_or(""))),
                 absl::StrCat(remedy, " The whole log is ", log.string()));
}

std::string SomePaths(const std::vector<fs::path>& paths, const fs::path& base) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(paths.size(), kNamesShown); ++i) {
    names.push_back(paths[i].lexically_relative(base));
  }
  if (paths.size() > names.size()) {
    names.push_back(absl::StrCat("and ", paths.size() - names.size(), " more"));
  }
  return absl::StrJoin(names, ", ");
}

absl::Status NoSuchTarget(const char* kind, const std::string& name,
                          std::vector<std::string> names) {
  return Problem(absl::StrCat("the project has no ", kind, " named '", name, "'"),
                 names.empty()
                     ? "It has none at all; check the options it was configured with."
                     : "The closest are: " +
                           absl::StrJoin(ClosestNames(name, std::move(names), kNamesShown), ", "));
}

}  // namespace

ShadowTree::ShadowTree(Project project, Installation installation, Clang clang,
                       ShadowOptions options, UniqueFd lock)
    : project_(std::move(project)),
      installation_(std::move(installation)),
      clang_(std::move(clang)),
      options_(std::move(options)),
      lock_(std::move(lock)),
      cmake_(CacheValue(project_.cache, "CMAKE_COMMAND")) {
  if (!IsFile(cmake_)) cmake_ = FindOnPath("cmake");
}

absl::StatusOr<ShadowTree> ShadowTree::Open(Project project, Installation installation, Clang clang,
                                            ShadowOptions options) {
  UniqueFd lock;
  do {  // The driver that we wait for may be running `clean`.
    if (const absl::Status status = CreateDirectories(project.state_dir()); !status.ok()) {
      return Problem(std::string(status.message()),
                     "Pass --shadow with a directory you can write to.");
    }
    lock = WaitForTurn(project.shadow_dir);
    if (!lock.valid() && IsDirectory(project.shadow_dir)) {
      return Problem(absl::StrCat("cannot lock ", project.shadow_dir.string()),
                     "Pass --shadow with a directory on a local file system.");
    }
  } while (WasDeleted(lock, project.shadow_dir));
  SENSORIUM_TRY(UpdateFile(project.shadow_dir / ".gitignore", "*\n"));
  ShadowTree tree(std::move(project), std::move(installation), std::move(clang), std::move(options),
                  std::move(lock));
  if (tree.cmake_.empty()) return Problem("cmake is not on PATH", "Install CMake 3.24 or later.");
  return tree;
}

absl::Status ShadowTree::Remove(const Project& project) {
  const UniqueFd lock = WaitForTurn(project.shadow_dir);
  // The mark goes last, so that a tree half removed is still known to be ours.
  for (const fs::path& entry : ListDirectory(project.shadow_dir)) {
    if (entry != project.state_dir()) SENSORIUM_TRY(RemoveAll(entry));
  }
  return RemoveAll(project.shadow_dir);
}

fs::path ShadowTree::ctest() const {
  fs::path beside = cmake_.parent_path() / "ctest";
  return IsFile(beside) ? beside : fs::path("ctest");
}

// CMake derives the names of llvm-ar and its like from the compiler's.
fs::path ShadowTree::CompilerScript(Language language) const {
  return project_.state_dir() /
         absl::StrCat(language == Language::kC ? "clang-" : "clang++-", clang_.major_version());
}

fs::path ShadowTree::FlagMemory() const { return project_.state_dir() / "flags" / clang_.version; }

absl::Status ShadowTree::UpdateCompilers(const std::set<std::string>& focus) {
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
         .flag_memory = FlagMemory(),
         .default_standard = DefaultStandardFlag(project_, language == Language::kC ? "C" : "CXX"),
         .probe_flags = ProbeCompileFlags(installation_, probes)},
        version);
  };
  // Any change but one of focus makes every object stale.
  const fs::path stamp = project_.state_dir() / "probes";
  const std::string settings = Digest().Add(script(Language::kC)).Add(script(Language::kCxx)).Hex();
  if (ReadFile(stamp) != settings) SENSORIUM_TRY(RemoveObjects(project_.shadow_dir));
  probes.focus.assign(focus.begin(), focus.end());
  for (const Language language : {Language::kC, Language::kCxx}) {
    SENSORIUM_TRY(UpdateFile(CompilerScript(language), script(language), 0755));
  }
  SENSORIUM_TRY(UpdateFile(project_.state_dir() / kFocusFile, absl::StrJoin(focus, "\n")));
  return UpdateFile(stamp, settings);
}

std::set<std::string> ShadowTree::CompiledFocus() const {
  return absl::StrSplit(ReadFile(project_.state_dir() / kFocusFile).value_or(""), '\n',
                        absl::SkipEmpty());
}

absl::Status ShadowTree::ApplyFocus() {
  if (options_.focus.empty()) return absl::OkStatus();
  std::set<std::string> focus = CompiledFocus();
  focus.insert(options_.focus.begin(), options_.focus.end());
  SENSORIUM_TRY(UpdateCompilers(focus));
  for (const fs::path& object : ObjectsIn(project_.shadow_dir)) {
    const std::optional<UnitIndex> unit = ReadIndex(object);
    if (unit && NeedsRecompiling(*unit, options_.focus)) SENSORIUM_TRY(RemoveAll(object));
  }
  return absl::OkStatus();
}

// Only a finished build knows every function: the sources may have changed since the last one.
absl::Status ShadowTree::CheckFocus() {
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
  if (!misses.empty()) SENSORIUM_TRY(UpdateCompilers(focus));
  if (!options_.window.empty()) {
    const absl::Status selects = functions.CheckWindow(options_.window);
    if (!selects.ok()) misses.emplace_back(selects.message());
  }
  return misses.empty() ? absl::OkStatus() : absl::NotFoundError(absl::StrJoin(misses, "\n"));
}

absl::Status ShadowTree::UpdateLinkedFiles() {
  const fs::path stamp = project_.state_dir() / ("runtime-" + configuration_);
  const std::string version = Digest()
                                  .AddContents(installation_.shared_runtime())
                                  .AddContents(installation_.static_runtime())
                                  .AddContents(installation_.static_link_flags())
                                  .Hex();
  if (ReadFile(stamp) == version) return absl::OkStatus();
  for (const Target& target : model_.targets) {
    if (!IsWithin(target.linked_file, project_.shadow_dir)) continue;
    SENSORIUM_TRY(RemoveAll(Resolved(target.linked_file)));
  }
  return UpdateFile(stamp, version);
}

Arguments ShadowTree::ConfigureArguments() const {
  Arguments arguments = {
      cmake_,    "-S", project_.source_dir, "-B", project_.shadow_dir, "--no-warn-unused-cli",
      "-Wno-dev"};
  if (project_.preset) arguments.insert(arguments.end(), {"--preset", project_.preset->name});
  if (std::string generator = CacheValue(project_.cache, "CMAKE_GENERATOR"); !generator.empty()) {
    arguments.insert(arguments.end(), {"-G", generator});
  }
  CMakeCache cache = options_.definitions;
  cache.merge(ShadowCache(project_));
  CacheEntry& hooks = cache["CMAKE_PROJECT_TOP_LEVEL_INCLUDES"];
  hooks = {"STRING", absl::StrCat(hooks.value, hooks.value.empty() ? "" : ";",
                                  installation_.project_hooks().string())};
  cache["CMAKE_C_COMPILER"] =
      cache["SENSORIUM_C_COMPILER"] = {"FILEPATH", CompilerScript(Language::kC)};
  cache["CMAKE_CXX_COMPILER"] =
      cache["SENSORIUM_CXX_COMPILER"] = {"FILEPATH", CompilerScript(Language::kCxx)};
  cache["CMAKE_EXPORT_NO_PACKAGE_REGISTRY"] = {"BOOL", "ON"};
  cache["SENSORIUM_STATE_DIR"] = {"PATH", project_.state_dir()};
  cache["SENSORIUM_USER_BUILD_DIR"] = {"PATH", project_.build_dir};
  cache["SENSORIUM_TIMEOUT_SCALE"] = {"STRING",
                                      absl::StrCat(std::lround(std::ceil(options_.timeout_scale)))};
  for (const auto& [name, entry] : cache) arguments.push_back(DefinitionArgument(name, entry));
  return arguments;
}

void ShadowTree::RestoreSources(const SourceGuard& guard) const {
  std::set<fs::path> generated = model_.generated_sources;
  const std::vector<std::string> configured = absl::StrSplit(
      ReadFile(project_.state_dir() / "configured-files").value_or(""), '\n', absl::SkipEmpty());
  generated.insert(configured.begin(), configured.end());
  const SourceChanges changes = guard.Restore(generated);
  if (!changes.restored.empty()) {
    Say("the project writes into its source directory; your versions were put back: " +
        SomePaths(changes.restored, project_.source_dir));
  }
  if (!changes.left.empty()) {
    Say("written in the source directory while the shadow tree was being made: " +
        SomePaths(changes.left, project_.source_dir));
  }
}

absl::Status ShadowTree::RunCMake(const Arguments& arguments) {
  SENSORIUM_TRY(RequestCodeModel(project_.shadow_dir));
  SENSORIUM_TRY(LinkFetchedSources(project_));
  // With --preset, CMake sets the preset's variables itself.
  EnvironmentChanges environment = project_.preset ? EnvironmentChanges() : project_.environment;
  environment[kConfiguringVariable] = "1";
  environment[abi::kSpoolVariable] = environment[abi::kControlVariable] = std::nullopt;
  const SourceGuard guard(project_.source_dir, options_.store);
  absl::Status status = RunLogged(
      {.arguments = arguments, .directory = project_.shadow_dir, .environment = environment},
      "configuring", project_.state_dir() / "configure.log", nullptr,
      "Fix that, or change an option for the shadow tree alone with -D.");
  RestoreSources(guard);
  SENSORIUM_TRY(status);
  return LoadModel();
}

absl::Status ShadowTree::LoadModel() {
  const CMakeCache cache =
      ParseCMakeCache(ReadFile(project_.shadow_dir / "CMakeCache.txt").value_or(""));
  if (cache.empty()) return absl::NotFoundError("the shadow tree has no CMakeCache.txt");
  multi_config_ = absl::StrContains(CacheValue(cache, "CMAKE_GENERATOR"), "Multi-Config");
  configuration_ = options_.configuration.empty() ? "Debug" : options_.configuration;
  absl::StatusOr<CodeModel> model = ReadCodeModel(project_.shadow_dir, configuration_);
  if (!model.ok()) return model.status();
  model_ = *std::move(model);
  if (!multi_config_) configuration_ = model_.configurations.front();
  return absl::OkStatus();
}

absl::Status ShadowTree::Configure() {
  SENSORIUM_TRY(UpdateCompilers(CompiledFocus()));
  const Arguments arguments = ConfigureArguments();
  Digest inputs;
  inputs.Add(QuoteWords(arguments));
  if (project_.preset) {
    for (const fs::path& file : project_.preset->files) inputs.AddContents(file);
  }
  const fs::path stamp = project_.state_dir() / "options";
  const bool same_options = ReadFile(stamp) == inputs.Hex();
  if (!same_options || !LoadModel().ok() || model_.stale) {
    SENSORIUM_TRY(RemoveAll(stamp));
    // Only a new cache forgets a removed option, and the checks that an old one decided.
    // Objects stay, and are remade if their flags change.
    if (!same_options) SENSORIUM_TRY(RemoveAll(project_.shadow_dir / "CMakeCache.txt"));
    SENSORIUM_TRY(RunCMake(arguments));
    SENSORIUM_TRY(UpdateFile(stamp, inputs.Hex()));
  }
  if (std::ranges::count(model_.configurations, configuration_) == 0) {
    return Problem(absl::StrCat("the build tree has no configuration named '", configuration_, "'"),
                   "Pass --config with one of: " + absl::StrJoin(model_.configurations, ", "));
  }
  NameDroppedFlags();
  return UpdateLinkedFiles();
}

void ShadowTree::NameDroppedFlags() const {
  std::map<Language, std::set<std::string>> flags;
  for (const auto& [language, text] : model_.flags) {
    const CompilerCommand command =
        ParseCompilerCommand(SplitWords(text), language, project_.shadow_dir);
    for (const size_t position : command.flags) flags[language].insert(command.words[position]);
  }
  std::set<std::string> dropped;
  for (const auto& [language, used] : flags) {
    dropped.merge(FlagOracle(clang_.path, FlagMemory()).Rejected(language, used));
  }
  if (!dropped.empty())
    Say("left out, as Clang does not take them: " + absl::StrJoin(dropped, " "));
}

absl::Status ShadowTree::CheckTarget(const std::string& name) const {
  std::vector<std::string> names;
  names.reserve(model_.targets.size());
  for (const Target& target : model_.targets) names.push_back(target.name);
  // `all` and Ninja's `directory/all` are the generator's own.
  if (fs::path(name).filename() == "all" || std::ranges::count(names, name) != 0) {
    return absl::OkStatus();
  }
  return NoSuchTarget("target", name, std::move(names));
}

absl::StatusOr<fs::path> ShadowTree::ExecutableOf(const std::string& name) const {
  std::vector<std::string> names;
  for (const Target& target : model_.targets) {
    if (!target.is_executable) continue;
    if (target.name == name) return target.linked_file;
    names.push_back(target.name);
  }
  return NoSuchTarget("executable target", name, std::move(names));
}

absl::Status ShadowTree::Build(const std::vector<std::string>& targets,
                               const BuildObserver& observer) {
  SENSORIUM_TRY(ApplyFocus());
  Command command{.arguments = {cmake_, "--build", project_.shadow_dir},
                  .directory = project_.shadow_dir,
                  .environment = project_.WithEnvironment(observer.environment),
                  .on_output = observer.on_output,
                  .on_start = observer.on_start};
  Arguments& arguments = command.arguments;
  if (multi_config_) arguments.insert(arguments.end(), {"--config", configuration_});
  if (GetEnvironment("CMAKE_BUILD_PARALLEL_LEVEL").empty()) {
    arguments.insert(
        arguments.end(),
        {"--parallel", absl::StrCat(std::max(1U, std::thread::hardware_concurrency()))});
  }
  for (const std::string& target : targets) arguments.insert(arguments.end(), {"--target", target});
  // The text of the compiler script names the probes' version and settings.
  command.environment["CCACHE_COMPILERCHECK"] = "content";
  command.environment["NINJA_STATUS"] = std::nullopt;
  command.environment[kConfiguringVariable] = std::nullopt;

  const SourceGuard guard(project_.source_dir, options_.store);
  absl::Status status =
      RunLogged(std::move(command), "building", project_.state_dir() / "build.log", observer.on_end,
                "Fix that (the project has to build with Clang), or build less with --target.");
  RestoreSources(guard);
  if (status.ok()) return CheckFocus();
  // The step that failed may be a test, run for the sake of a focus that is misspelled.
  if (!options_.focus.empty() && !absl::IsCancelled(status)) {
    const TracedFunctions so_far(ObjectsIn(project_.shadow_dir));
    for (const std::string& spec : options_.focus) {
      if (const absl::Status selects = so_far.CheckFocus(spec); !selects.ok()) {
        Say(absl::StrCat("before the build failed: ", selects.message()));
      }
    }
  }
  return status;
}

}  // namespace sensorium::driver
