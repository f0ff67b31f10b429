#include "tools/cmake-sensorium/convert/live/live_invocation.h"

#include <algorithm>
#include <utility>

#include "query/base/files.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;

std::optional<InvocationRecord> RecordIn(const fs::path& directory) {
  absl::StatusOr<InvocationRecord> record = LoadInvocation(directory);
  return record.ok() ? std::optional(*std::move(record)) : std::nullopt;
}

std::vector<fs::path> SpoolFilesUnder(const fs::path& directory) {
  std::vector<fs::path> files = ListDirectory(directory);
  for (const fs::path& entry : std::vector(files))
    std::ranges::move(ListDirectory(entry), std::back_inserter(files));
  std::erase_if(files, [](const fs::path& file) { return file.extension() != abi::kSpoolSuffix; });
  return files;
}

}  // namespace

LiveInvocation::LiveInvocation(fs::path directory, const trace::Store& store)
    : directory_(std::move(directory)),
      conversion_{store, RecordIn(directory_), SecretLedger(directory_), INT64_MAX} {}

std::vector<std::unique_ptr<LiveInvocation>> LiveInvocation::AllIn(const fs::path& spools,
                                                                   const trace::Store& store) {
  std::vector<std::unique_ptr<LiveInvocation>> all;
  for (const fs::path& directory : ListDirectory(spools))
    all.push_back(std::make_unique<LiveInvocation>(directory, store));
  return all;
}

std::unique_ptr<LiveInvocation> LiveInvocation::Holding(const fs::path& spool,
                                                        const trace::Store& store) {
  const fs::path launch = spool.parent_path();
  return std::make_unique<LiveInvocation>(
      RecordIn(launch.parent_path()) ? launch.parent_path() : launch, store);
}

std::optional<pid_t> LiveInvocation::Driver() const {
  if (!record()) return std::nullopt;
  const auto pid = static_cast<pid_t>(record()->driver_pid);
  return StartTimeOf(pid) == record()->driver_start ? std::optional(pid) : std::nullopt;
}

std::vector<FoundSpool> LiveInvocation::FindNewSpools() {
  launches_.clear();
  std::vector<FoundSpool> spools;
  for (const fs::path& path : SpoolFilesUnder(directory_)) {
    if (found_.contains(path)) continue;
    absl::StatusOr<SpoolFile> file = SpoolFile::Open(path);
    // A process that is just starting has not yet said what it is.
    if (!file.ok() || file->header().threads == nullptr) continue;
    const abi::Header& header = file->header();
    const abi::Thread newest = file->Read(header.threads).value_or(abi::Thread{});
    if (newest.id <= 1 && newest.kept.committed == 0) continue;
    found_.insert(path);
    spools.push_back({path, RunIdOf(header), header.pid, header.start.monotonic_ns,
                      IsStillMapped(header, path)});
  }
  std::ranges::sort(spools, {}, &FoundSpool::start_ns);
  return spools;
}

std::unique_ptr<LiveTrace> LiveInvocation::Open(const FoundSpool& spool, const RunIds& renamed) {
  std::shared_ptr<Launch>& launch = launches_[spool.path.parent_path()];
  if (launch == nullptr) {
    launch = std::make_shared<Launch>(ReadLaunch(spool.path.parent_path()));
    for (Process& process : launch->processes) {
      if (renamed.contains(process.spool)) process.run_id = renamed.at(process.spool);
    }
  }
  const auto process = std::ranges::find(launch->processes, spool.path, &Process::spool);
  if (process == launch->processes.end() || !process->has_trace) return nullptr;
  absl::StatusOr<std::unique_ptr<LiveTrace>> trace =
      LiveTrace::Open(conversion_, launch, *process, renamed.contains(spool.path));
  return trace.ok() ? *std::move(trace) : nullptr;
}

}  // namespace sensorium::convert
