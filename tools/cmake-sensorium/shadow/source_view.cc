#include "tools/cmake-sensorium/shadow/source_view.h"

#include <chrono>
#include <csignal>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "query/base/status.h"
#include "rt/abi/view.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

constexpr char kTestSettings[] = "tests";
// Make and Ninja use it to remove what they were writing.
constexpr std::chrono::seconds kTimeToEnd(2);
constexpr std::chrono::seconds kTimeToDie(20);

// Each process of a build has its settings in its environment, whoever its parent is by now.
absl::Status EndProcessesOf(const fs::path& settings) {
  const std::string variable = absl::StrCat(abi::kViewVariable, "=", settings.string());
  const auto start = std::chrono::steady_clock::now();
  std::set<pid_t> asked;
  // One that is in the middle of an exec shows no environment, so it takes two empty looks.
  for (int empty_looks = 0; empty_looks < 2;) {
    const std::vector<pid_t> left = ProcessesWithVariable(variable);
    const auto waited = std::chrono::steady_clock::now() - start;
    empty_looks = left.empty() ? empty_looks + 1 : 0;
    for (const pid_t process : left) {
      if (waited > kTimeToDie) {
        return Problem(absl::StrCat("process ", process, " of an earlier build does not end"),
                       "Try again when it has gone.");
      }
      if (waited > kTimeToEnd) kill(process, SIGKILL);
      if (asked.insert(process).second) kill(process, SIGTERM);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return absl::OkStatus();
}

}  // namespace

ViewLayer LayerOf(const Project& project) {
  return ViewLayer(Resolved(project.shadow_dir).string() + abi::kLayerInShadowTree);
}

absl::Status EndAbandonedBuild(const ViewLayer& layer,
                               const std::function<absl::Status()>& on_ended) {
  for (const fs::path& settings : ListDirectory(layer.directory())) {
    if (!settings.filename().string().starts_with(abi::kBuildSettingsPrefix)) continue;
    SENSORIUM_TRY(EndProcessesOf(settings));
    SENSORIUM_TRY(on_ended());
    SENSORIUM_TRY(RemoveAll(settings));
  }
  return absl::OkStatus();
}

SourceView::SourceView(const Project& project, Installation installation)
    : layer_(LayerOf(project)), installation_(std::move(installation)) {}

absl::Status SourceView::Create() const {
  if (layer_.directory().native().size() > abi::kLongestLayerPath) {
    return Problem("the path of the shadow tree is too long",
                   "Pass --shadow with a directory whose path has at most 800 bytes.");
  }
  SENSORIUM_TRY(layer_.Create());
  return UpdateFile(layer_.directory() / kTestSettings, installation_.directory.string() + '\0');
}

Command SourceView::Entering(Command command, const fs::path& settings) const {
  command.arguments.insert(command.arguments.begin(),
                           {installation_.view_program(), command.arguments[0]});
  command.environment[abi::kViewVariable] = settings;
  return command;
}

absl::Status SourceView::Build(Command command, const std::vector<std::string>& rules,
                               const std::function<absl::Status(Command)>& run) const {
  const fs::path settings =
      layer_.directory() /
      absl::StrCat(abi::kBuildSettingsPrefix,
                   std::chrono::system_clock::now().time_since_epoch().count());
  std::string text = installation_.directory.string() + '\0';
  for (const std::string& rule : rules) text += rule + '\0';
  SENSORIUM_TRY(UpdateFile(settings, text));
  command.environment["GIT_OPTIONAL_LOCKS"] = "0";  // Or `git status` rewrites the index.
  absl::Status status = run(Entering(std::move(command), settings));
  // What is left of a build that was cut short must not lose the view, so its settings stay.
  if (absl::IsCancelled(status) || absl::IsAborted(status)) {
    status.Update(EndProcessesOf(settings));
    return status;
  }
  status.Update(RemoveAll(settings));
  status.Update(layer_.Prune());
  return status;
}

Command SourceView::ForTests(Command command) const {
  if (!layer_.DiffersFromUsersFiles()) return command;
  return Entering(std::move(command), layer_.directory() / kTestSettings);
}

}  // namespace sensorium::driver
