// CMake and the build tool decide what is stale by the times of files, and see neither the probes'
// version nor the layer. So before they run, whatever they would wrongly take for up to date is
// removed or aged: the cache if the options have changed, linked files if the runtime has, and the
// layer's version of a file that the user has edited since. Stamps in the state directory say what
// the tree was made with. A stamp is brought up to date only after its work, so a command that is
// killed leaves that work to the next. Nothing is replaced while another command's tests are
// running.
#include "tools/cmake-sensorium/shadow/shadow_tree.h"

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
#include "query/base/digest.h"
#include "query/base/shell_words.h"
#include "query/base/status.h"
#include "re2/re2.h"
#include "rt/abi/control.h"
#include "tools/cmake-sensorium/shadow/compiler_wrapper.h"
#include "tools/cmake-sensorium/shadow/fetched_sources.h"
#include "tools/cmake-sensorium/shadow/lost_features.h"
#include "tools/cmake-sensorium/shadow/shadow_cache.h"
#include "tools/cmake-sensorium/shadow/tree_locks.h"
#include "tools/cmake-sensorium/shadow/view_rules.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr size_t kNamesShown = 5;
constexpr std::pair kOldestCMake = {3, 24};

// Files in the state directory. A stamp is removed before what it vouches for is changed.
constexpr char kOptionsStamp[] = "options";
constexpr char kConfiguredStamp[] = "configured";  // Its time is when configuring began.
constexpr char kLinkedStamps[] = "linked";         // One for each configuration.
constexpr char kMissingPackages[] = "missing-packages";
constexpr char kBuildLog[] = "build.log";

absl::Status NoSuchTarget(const char* kind, const std::string& name,
                          std::vector<std::string> names) {
  return Problem(absl::StrCat("the project has no ", kind, " named '", name, "'"),
                 names.empty()
                     ? "It has none at all; check the options it was configured with."
                     : "The closest are: " +
                           absl::StrJoin(ClosestNames(name, std::move(names), kNamesShown), ", "));
}

absl::Status CheckVersion(const fs::path& cmake) {
  static const RE2 kVersion(R"(version (\d+)\.(\d+))");
  SENSORIUM_ASSIGN(const CapturedOutput output, CaptureOutput({{cmake, "--version"}}));
  std::pair<int, int> version;
  if (!RE2::PartialMatch(output.text, kVersion, &version.first, &version.second) ||
      version >= kOldestCMake) {
    return absl::OkStatus();
  }
  return Problem(absl::StrCat(cmake.string(), " is CMake ", version.first, ".", version.second,
                              ", which is too old"),
                 absl::StrCat("Configure your tree with CMake ", kOldestCMake.first, ".",
                              kOldestCMake.second, " or later."));
}

CMakeCache CacheOf(const fs::path& tree) {
  return ParseCMakeCache(ReadFile(tree / "CMakeCache.txt").value_or(""));
}

}  // namespace

ShadowTree::ShadowTree(Project project, Installation installation, Clang clang,
                       ShadowOptions options, UniqueFd lock)
    : project_(std::move(project)),
      installation_(std::move(installation)),
      clang_(std::move(clang)),
      options_(std::move(options)),
      build_lock_(std::move(lock)),
      view_(project_, installation_),
      compilers_(project_, installation_, clang_, options_),
      cmake_(CacheValue(project_.cache, "CMAKE_COMMAND")) {
  if (!IsFile(cmake_)) cmake_ = FindOnPath("cmake");
}

absl::StatusOr<std::unique_ptr<ShadowTree>> ShadowTree::Open(Project project,
                                                             Installation installation, Clang clang,
                                                             ShadowOptions options) {
  SENSORIUM_ASSIGN(UniqueFd lock, LockForBuilding(project));
  SENSORIUM_TRY(UpdateFile(project.shadow_dir / ".gitignore", "*\n"));
  std::unique_ptr<ShadowTree> tree(new ShadowTree(std::move(project), std::move(installation),
                                                  std::move(clang), std::move(options),
                                                  std::move(lock)));
  if (tree->cmake_.empty()) return Problem("cmake is not on PATH", "Install CMake 3.24 or later.");
  SENSORIUM_TRY(tree->view_.Create());
  SENSORIUM_TRY(EndAbandonedBuild(tree->view_.layer(), [&tree] {
    SENSORIUM_TRY(tree->compilers_.RemoveUnfinishedObjects());
    return tree->ForgetLinking();
  }));
  return tree;
}

absl::Status ShadowTree::Remove(const Project& project) {
  const absl::StatusOr<UniqueFd> lock = LockForBuilding(project);
  SENSORIUM_TRY(lock.status());
  SENSORIUM_TRY(LockForTesting(project).status());
  SENSORIUM_TRY(EndAbandonedBuild(LayerOf(project), absl::OkStatus));
  // The mark goes last, so that a tree half removed is still known to be ours.
  for (const fs::path& entry : ListDirectory(project.shadow_dir)) {
    if (entry != project.state_dir()) SENSORIUM_TRY(RemoveAll(entry));
  }
  return RemoveAll(project.shadow_dir);
}

// The cmake on PATH may be a script that starts the real one.
fs::path ShadowTree::ctest() const {
  return CacheValue(CacheOf(project_.shadow_dir), "CMAKE_CTEST_COMMAND");
}

fs::path ShadowTree::build_log() const { return project_.state_dir() / kBuildLog; }

absl::Status ShadowTree::RunInView(Command command, const LoggedStep& step) const {
  return view_.Build(std::move(command),
                     ViewRules(project_, options_.store, model_.output_directories),
                     [&step](Command in_view) { return RunLogged(std::move(in_view), step); });
}

// No others can start while this command has the lock for building.
absl::Status ShadowTree::WaitForTests() const { return LockForTesting(project_).status(); }

absl::Status ShadowTree::ForgetLinking() const {
  return RemoveAll(project_.state_dir() / kLinkedStamps);
}

// Configuring and linking again brings back what the build itself would write there.
absl::Status ShadowTree::FollowUsersFiles() {
  const std::set<fs::path> outdated = view_.layer().Outdated();
  const fs::file_time_type built = ModificationTime(build_log());
  bool matters = false;
  bool is_too_old_to_notice = false;
  for (const fs::path& path : outdated) {
    if (IsInGitDirectory(path)) continue;
    matters = true;
    is_too_old_to_notice |= IsFile(path) && ModificationTime(path) <= built;
  }
  if (matters) {
    SENSORIUM_TRY(WaitForTests());
    SENSORIUM_TRY(RemoveAll(project_.state_dir() / kConfiguredStamp));
    SENSORIUM_TRY(ForgetLinking());
  }
  if (is_too_old_to_notice) SENSORIUM_TRY(compilers_.RemoveObjects());
  return view_.layer().Drop(outdated);
}

bool ShadowTree::IsUsersVersion(const fs::path& resolved) const {
  return !IsWithin(resolved, Resolved(project_.shadow_dir)) && !view_.layer().Hides(resolved);
}

absl::Status ShadowTree::RunOnFiles(const Arguments& command, std::set<fs::path> files) const {
  constexpr size_t kWordsAtOnce = 500;
  if (!files.empty()) SENSORIUM_TRY(WaitForTests());
  while (!files.empty()) {
    Arguments words = command;
    while (!files.empty() && words.size() < kWordsAtOnce)
      words.push_back(files.extract(files.begin()).value());
    SENSORIUM_TRY(RunInView({words}, {"preparing", project_.state_dir() / "prepare.log",
                                      [](auto&) { return "Run `cmake-sensorium clean`."; }}));
  }
  return absl::OkStatus();
}

// The user's build may have made them by an older rule or with other options. They are not hidden,
// since a project may keep such a file and make it again only on request.
absl::Status ShadowTree::AgeUsersGeneratedFiles() const {
  constexpr uintmax_t kBulkBytes = 32 << 20;  // A file that is aged is copied into the layer.
  std::set<fs::path> files;
  for (const fs::path& file : model_.generated_files) {
    std::error_code is_no_file;
    if (!IsWithin(file, project_.shadow_dir) && fs::file_size(file, is_no_file) < kBulkBytes &&
        IsUsersVersion(Resolved(file)))
      files.insert(Resolved(file));
  }
  return RunOnFiles({FindOnPath("touch"), "-c", "-t", "198001010000"}, std::move(files));
}

// Removes those that have another runtime. It also hides the user's own, where the project builds
// into the user's directories, or they would pass for up to date.
absl::Status ShadowTree::UpdateLinkedFiles() {
  const fs::path stamp = project_.state_dir() / kLinkedStamps / ("with-" + configuration_);
  const std::string version = Digest()
                                  .AddContents(installation_.shared_runtime())
                                  .AddContents(installation_.static_runtime())
                                  .AddContents(installation_.static_link_flags())
                                  .Hex();
  const bool links_again = ReadFile(stamp) != version;
  std::set<fs::path> files;
  for (const Target& target : model_.targets) {
    if (target.linked_file.empty()) continue;
    // The name may be that of a link to a file with a version.
    const fs::path directory = Resolved(target.linked_file.parent_path());
    const fs::path named = directory / target.linked_file.filename();
    for (const fs::path& file : {named, view_.layer().PathInLayer(named)}) {
      const fs::path real = directory / Resolved(file).filename();
      if ((links_again || IsUsersVersion(real)) && IsFile(file)) files.insert(real);
    }
  }
  SENSORIUM_TRY(RunOnFiles({cmake_, "-E", "rm", "-f", "--"}, std::move(files)));
  SENSORIUM_TRY(CreateDirectories(stamp.parent_path()));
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
  CMakeCache cache = compilers_.Entries();
  cache["CMAKE_EXPORT_NO_PACKAGE_REGISTRY"] = {"BOOL", "ON"};
  cache["SENSORIUM_STATE_DIR"] = {"PATH", project_.state_dir()};
  cache["SENSORIUM_TIMEOUT_SCALE"] = {"STRING",
                                      absl::StrCat(std::lround(std::ceil(options_.timeout_scale)))};
  cache.insert(options_.definitions.begin(), options_.definitions.end());
  cache.merge(ShadowCache(project_));
  for (const auto& [name, entry] : cache) arguments.push_back(DefinitionArgument(name, entry));
  arguments.insert(arguments.end(), {"-C", installation_.cache_hooks()});
  return arguments;
}

// The build tool would miss a file that was edited while CMake ran.
bool ShadowTree::HasNewerInputs() const {
  const fs::file_time_type configured = ModificationTime(project_.state_dir() / kConfiguredStamp);
  return std::ranges::any_of(model_.inputs, [&](const fs::path& input) {
    return !IsWithin(input, project_.shadow_dir) && ModificationTime(input) > configured;
  });
}

absl::Status ShadowTree::RunCMake(const Arguments& arguments) {
  const fs::path state = project_.state_dir();
  SENSORIUM_TRY(RequestCodeModel(project_.shadow_dir));
  SENSORIUM_TRY(LinkFetchedSources(project_));
  SENSORIUM_TRY(RemoveAll(state / kMissingPackages));
  SENSORIUM_TRY(RemoveAll(state / kConfiguredStamp));
  SENSORIUM_TRY(UpdateFile(state / kConfiguredStamp, ""));
  // With --preset, CMake sets the preset's variables itself.
  EnvironmentChanges environment = project_.preset ? EnvironmentChanges() : project_.environment;
  environment[kConfiguringVariable] = "1";
  environment[abi::kSpoolVariable] = environment[abi::kControlVariable] = std::nullopt;
  const auto remedy = [this](const std::string& log) {
    return absl::StrContains(log, "Could NOT find OpenMP")
               ? OpenMpRemedy(clang_)
               : "Fix that, or change an option for the shadow tree alone with -D.";
  };
  SENSORIUM_TRY(RunInView(
      {.arguments = arguments, .directory = project_.shadow_dir, .environment = environment},
      {"configuring", state / "configure.log", remedy}));
  const std::optional<std::string> missing = ReadFile(state / kMissingPackages);
  if (!missing) {
    return Problem(
        "the project hides both CMAKE_PROJECT_TOP_LEVEL_INCLUDES and CMAKE_PROJECT_INCLUDE_BEFORE, "
        "and the shadow tree needs one of them",
        "Have it add to the first with list(APPEND), in place of set().");
  }
  SENSORIUM_TRY(
      CheckNoFeatureLost(project_.cache,
                         {CacheOf(project_.shadow_dir),
                          absl::StrSplit(*missing, ';', absl::SkipEmpty()), options_.definitions},
                         clang_));
  return LoadModel();
}

absl::Status ShadowTree::LoadModel() {
  const CMakeCache cache = CacheOf(project_.shadow_dir);
  if (cache.empty()) return absl::NotFoundError("the shadow tree has no CMakeCache.txt");
  multi_config_ = absl::StrContains(CacheValue(cache, "CMAKE_GENERATOR"), "Multi-Config");
  ninja_ = CacheValue(cache, "CMAKE_GENERATOR") == "Ninja" ? CacheValue(cache, "CMAKE_MAKE_PROGRAM")
                                                           : "";
  configuration_ = options_.configuration.empty() ? "Debug" : options_.configuration;
  SENSORIUM_ASSIGN(model_, ReadCodeModel(project_.shadow_dir, configuration_));
  if (!multi_config_) configuration_ = model_.configurations.front();
  return absl::OkStatus();
}

absl::Status ShadowTree::Configure() {
  SENSORIUM_TRY(compilers_.Update());
  SENSORIUM_TRY(FollowUsersFiles());
  const Arguments arguments = ConfigureArguments();
  Digest inputs;
  inputs.Add(QuoteWords(arguments));
  if (project_.preset) {
    for (const fs::path& file : project_.preset->files) inputs.AddContents(file);
  }
  const fs::path stamp = project_.state_dir() / kOptionsStamp;
  const bool same_options = ReadFile(stamp) == inputs.Hex();
  if (!LoadModel().ok() || !same_options || HasNewerInputs()) {
    SENSORIUM_TRY(CheckVersion(cmake_));
    SENSORIUM_TRY(WaitForTests());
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
  compilers_.NameDroppedFlags(model_);
  SENSORIUM_TRY(AgeUsersGeneratedFiles());
  return UpdateLinkedFiles();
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

Arguments ShadowTree::BuildArguments(const std::vector<std::string>& targets) const {
  const bool sets_jobs = !GetEnvironment("CMAKE_BUILD_PARALLEL_LEVEL").empty();
  const std::string jobs = absl::StrCat(std::max(1U, std::thread::hardware_concurrency()));
  // With nothing to build, CMake takes longer to start than Ninja does to finish.
  if (IsFile(ninja_) && !sets_jobs && GetEnvironment("VERBOSE").empty()) {
    Arguments arguments = {ninja_, "-j", jobs, "--"};
    arguments.insert(arguments.end(), targets.begin(), targets.end());
    return arguments;
  }
  Arguments arguments = {cmake_, "--build", project_.shadow_dir};
  if (multi_config_) arguments.insert(arguments.end(), {"--config", configuration_});
  if (!sets_jobs) arguments.insert(arguments.end(), {"--parallel", jobs});
  for (const std::string& target : targets) arguments.insert(arguments.end(), {"--target", target});
  return arguments;
}

absl::Status ShadowTree::Build(const std::vector<std::string>& targets,
                               const BuildObserver& observer) {
  SENSORIUM_TRY(compilers_.ApplyFocus());
  Command command{.arguments = BuildArguments(targets),
                  .directory = project_.shadow_dir,
                  .environment = project_.WithEnvironment(observer.environment),
                  .on_output = observer.on_output,
                  .on_start = observer.on_start};
  // The text of the compiler script names the probes' version and settings.
  command.environment["CCACHE_COMPILERCHECK"] = "content";
  // Or it would serve an object, with its source's old hash, after an edit to a comment.
  command.environment["CCACHE_DEPEND"] = "1";
  command.environment["NINJA_STATUS"] = std::nullopt;
  command.environment[kConfiguringVariable] = std::nullopt;
  if (const fs::path tests = TestingLock(project_);
      IsDirectory(tests) && !TryLockDirectory(tests).valid()) {
    Say("another cmake-sensorium is running tests in this tree; any linking waits for them");
    command.environment[kLinkAfterVariable] = tests;
  }

  const auto remedy = [this](const std::string& log) {
    static const RE2 kNoOpenMp(
        "find (library )?-lomp|find libomp|undefined .*__kmpc_|'omp.h' file not found",
        RE2::Latin1);
    if (RE2::PartialMatch(log, kNoOpenMp)) return OpenMpRemedy(clang_);
    return absl::StrCat(
        "Fix that (",
        HasClangError(log) ? "the project has to build with Clang" : "it is not Clang that failed",
        "), or build less with --target.");
  };
  absl::Status status =
      RunInView(std::move(command), {"building", build_log(), remedy, observer.on_end});
  if (status.ok()) return compilers_.CheckFocus();
  if (!absl::IsCancelled(status)) compilers_.NameFocusMisses();
  return status;
}

}  // namespace sensorium::driver
