#include "tools/cmake-sensorium/commands/leftover_commands.h"

#include <unistd.h>

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "query/base/status.h"
#include "query/trace/store/leftovers.h"
#include "query/trace/store/store.h"
#include "tools/cmake-sensorium/commands/closing_lines.h"
#include "tools/cmake-sensorium/convert/secret_ledger.h"
#include "tools/cmake-sensorium/run/invocation.h"
#include "tools/cmake-sensorium/support/console.h"

namespace sensorium::driver {
namespace {

absl::StatusOr<std::vector<fs::path>> SpoolsToConvert(const std::string& named,
                                                      const trace::Store& store) {
  const fs::path all = Normalized(store.SpoolsDirectory());
  const fs::path directory = named.empty() ? all : Normalized(named);
  if (directory == all) {
    std::vector<fs::path> invocations = ListDirectory(all);
    std::erase_if(invocations, [](const fs::path& entry) { return !IsDirectory(entry); });
    return invocations;
  }
  if (IsDirectory(directory) && access(directory.c_str(), R_OK | X_OK) == 0) {
    return std::vector{directory};
  }
  // Converting an invocation deletes its directory, and the command has to be safe to repeat.
  if (!Exists(directory) && directory.parent_path() == all) return std::vector<fs::path>();
  return Problem(
      absl::StrCat(directory.string(), " is not a directory that you can read"),
      "Name the directory that SENSORIUM_SPOOL pointed to, or none for the store's own.");
}

// Another project's spools may be the only record of a failure, and are not ours to delete.
bool BelongsToAnotherProject(const fs::path& spools, const Project& project) {
  const absl::StatusOr<convert::InvocationRecord> record = convert::LoadInvocation(spools);
  return record.ok() && Exists(record->source_dir) &&
         (record->source_dir != project.source_dir || record->build_dir != project.build_dir);
}

}  // namespace

int ConvertCommand(const Options& options) {
  const trace::Store store(trace::Store::DefaultRoot());
  const absl::StatusOr<std::vector<fs::path>> directories =
      SpoolsToConvert(options.spool_dir, store);
  if (!directories.ok()) return ReportFailure(directories.status());
  trace::RemoveAbandonedFiles(store);
  if (const absl::Status status = store.PrepareForWriting(); !status.ok())
    return ReportFailure(status);

  convert::ConversionReport all;
  for (const fs::path& directory : *directories) {
    const UniqueFd claim = ClaimLeftover(directory);
    if (!claim.valid()) {
      Say(absl::StrCat(directory.string(), " is still in use, and is left alone"));
      continue;
    }
    convert::Converter converter(directory, store.root());
    const convert::ConversionReport report = Convert(converter);
    all.traces.insert(all.traces.end(), report.traces.begin(), report.traces.end());
    all.errors.insert(all.errors.end(), report.errors.begin(), report.errors.end());
  }
  const std::vector<std::string> lines = ClosingLines(all);
  for (const std::string& line : lines) Say(line);
  if (lines.empty()) Say("nothing to convert");
  return all.errors.empty() ? 0 : kDriverFailure;
}

int CleanCommand(const Options& options) {
  const absl::StatusOr<Project> project = FindProject(options.location);
  if (!project.ok()) return ReportFailure(project.status());
  absl::Status status;
  std::vector<std::string> removed;
  if (Exists(project->state_dir())) {
    status = ShadowTree::Remove(*project);
    removed.push_back(project->shadow_dir);
  }
  int leftovers = 0;
  const trace::Store store(trace::Store::DefaultRoot());
  trace::RemoveAbandonedFiles(store);
  for (const fs::path& spools : ListDirectory(store.SpoolsDirectory())) {
    if (BelongsToAnotherProject(spools, *project)) continue;
    const UniqueFd claim = ClaimLeftover(spools);
    if (!claim.valid()) continue;
    // Some of its traces may be in the store already.
    convert::SecretLedger secrets(spools);
    secrets.ReadFile();
    for (const absl::Status& error : secrets.WithholdCopies()) ReportFailure(error);
    status.Update(RemoveAll(spools));
    ++leftovers;
  }
  if (!status.ok()) {
    return ReportFailure(Problem(std::string(status.message()), "Check its permissions."));
  }
  if (leftovers != 0) {
    removed.push_back(absl::StrCat("the leftover spools of ", leftovers,
                                   leftovers == 1 ? " command" : " commands"));
  }
  Say(removed.empty() ? "nothing to remove" : "removed " + absl::StrJoin(removed, " and "));
  return 0;
}

}  // namespace sensorium::driver
