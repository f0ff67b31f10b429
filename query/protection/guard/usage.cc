#include "query/protection/guard/usage.h"

#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "query/protection/guard/processes.h"

namespace sensorium::guard {
namespace {

constexpr uint64_t kKibibyte = 1024;

// Files that are open and have no name, which no listing shows.
uint64_t NamelessFileBytes(const std::vector<pid_t>& processes) {
  std::map<std::pair<dev_t, ino_t>, uint64_t> files;
  for (const pid_t process : processes) {
    for (const std::string& descriptor : NamesIn(ProcPath(process, "fd"))) {
      struct stat file = {};
      if (stat(ProcPath(process, "fd/" + descriptor).c_str(), &file) == 0 &&
          S_ISREG(file.st_mode) && file.st_nlink == 0) {
        files[{file.st_dev, file.st_ino}] = file.st_blocks * S_BLKSIZE;
      }
    }
  }
  uint64_t bytes = 0;
  for (const auto& [identity, size] : files) bytes += size;
  return bytes;
}

// Slower than `status`, but counts once the pages that a fork shares.
uint64_t ProportionalMemory(pid_t process, const std::string& status) {
  const std::string totals = TextOf(ProcPath(process, "smaps_rollup"));
  return kKibibyte * (NumberAfter(totals, "\nPss_Anon:") + NumberAfter(totals, "\nPss_Shmem:") +
                      NumberAfter(totals, "\nSwapPss:") + NumberAfter(status, "\nVmPTE:"));
}

uint64_t SystemVMemory() {
  shm_info segments = {};
  shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&segments));
  return (segments.shm_rss + segments.shm_swp) * getpagesize();
}

}  // namespace

std::string TooManyFileBytes(const Bounds& bounds) {
  return "it wrote more than " + SizeText(bounds.file_bytes) + " of files";
}

std::string ExceededBound(const Request& request, const OwnFiles& files) {
  const Bounds& bounds = request.bounds;
  const std::vector<pid_t> processes = OwnProcesses(bounds.processes);
  if (processes.size() > bounds.processes) {
    return "it had more than " + std::to_string(bounds.processes) + " processes";
  }

  std::vector<std::string> statuses;
  uint64_t threads = 0;
  uint64_t memory = 0;
  for (const pid_t process : processes) {
    const std::string& status = statuses.emplace_back(TextOf(ProcPath(process, "status")));
    threads += NumberAfter(status, "\nThreads:");
    for (const char* part : {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:", "\nVmPTE:"}) {
      memory += kKibibyte * NumberAfter(status, part);
    }
  }
  if (threads > bounds.threads) {
    return "it had more than " + std::to_string(bounds.threads) + " threads";
  }
  if (memory > bounds.memory_bytes && processes.size() > 1) {
    memory = 0;
    for (size_t i = 0; i < processes.size(); ++i) {
      memory += ProportionalMemory(processes[i], statuses[i]);
    }
  }
  if (request.isolation != Isolation::kNone) memory = std::max(memory, SystemVMemory());
  if (memory > bounds.memory_bytes) {
    return "it used more than " + SizeText(bounds.memory_bytes) + " of memory";
  }

  const bool wrote_too_much = files.Bytes() + NamelessFileBytes(processes) > bounds.file_bytes;
  return wrote_too_much ? TooManyFileBytes(bounds) : "";
}

}  // namespace sensorium::guard
