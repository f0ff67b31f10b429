#include "tools/cmake-sensorium/records/proc_files.h"

#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/base/files.h"
#include "rt/abi/spool.h"

namespace sensorium::convert {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kNsPerSecond = 1'000'000'000;

fs::path DirectoryOf(pid_t pid) { return absl::StrCat("/proc/", pid); }

// A file about the process's memory, which is empty for a main thread that has left.
std::string ReadThroughAnyThread(pid_t pid, const char* name, const char* sign_of_life) {
  std::error_code gone;
  for (fs::directory_iterator task(DirectoryOf(pid) / "task", gone), end; !gone && task != end;
       task.increment(gone)) {
    std::string text = ReadFile(task->path() / name).value_or("");
    if (absl::StrContains(text, sign_of_life)) return text;
  }
  return "";
}

// The fields of a `stat` file, numbered as proc(5) numbers them.
class Stat {
 public:
  enum Field : uint8_t { kState = 3, kUserTime = 14, kSystemTime = 15, kStartTime = 22 };

  explicit Stat(const fs::path& directory) {
    const std::string text = ReadFile(directory / "stat").value_or("");
    fields_ = absl::StrSplit(text.substr(text.rfind(')') + 1), ' ', absl::SkipEmpty());
  }

  bool IsAlive() const { return fields_.size() > kStartTime && state() != 'Z' && state() != 'X'; }
  char state() const { return fields_.front().front(); }
  uint64_t Number(Field field) const {
    return std::strtoull(fields_[field - kState].c_str(), nullptr, 10);
  }

 private:
  std::vector<std::string> fields_;
};

const char* StateName(char letter) {
  if (letter == 'R') return "running";
  if (letter == 'D') return "waiting for I/O";
  return letter == 'T' || letter == 't' ? "stopped" : "sleeping";
}

}  // namespace

std::optional<fs::path> SpoolOf(pid_t pid) {
  const std::string maps = ReadThroughAnyThread(pid, "maps", "\n");
  for (const absl::string_view line : absl::StrSplit(maps, '\n')) {
    // The name of a spool starts with the pid of its writer.
    fs::path file(std::string(line.substr(std::min(line.find('/'), line.size()))));
    if (file.extension() == abi::kSpoolSuffix &&
        file.filename().string().starts_with(absl::StrCat(pid, "-"))) {
      return file;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> StartTimeOf(pid_t pid) {
  const Stat stat(DirectoryOf(pid));
  return stat.IsAlive() ? std::optional(stat.Number(Stat::kStartTime)) : std::nullopt;
}

abi::Usage UsageOf(pid_t pid) {
  constexpr char kPeak[] = "\nVmHWM:";
  abi::Usage usage{};
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0) {
    usage.cpu_ns = time.tv_sec * kNsPerSecond + time.tv_nsec;
  }
  if (const std::string status = ReadThroughAnyThread(pid, "status", kPeak); !status.empty()) {
    usage.peak_bytes = std::strtoull(&status[status.find(kPeak) + sizeof kPeak - 1], nullptr, 10)
                       << 10;
  }
  return usage;
}

std::map<int64_t, ThreadStatus> ThreadsOf(pid_t pid) {
  const uint64_t ns_per_tick = kNsPerSecond / sysconf(_SC_CLK_TCK);
  std::map<int64_t, ThreadStatus> threads;
  for (const fs::path& task : ListDirectory(DirectoryOf(pid) / "task")) {
    const Stat stat(task);
    if (!stat.IsAlive()) continue;
    threads[std::strtoll(task.filename().c_str(), nullptr, 10)] = {
        StateName(stat.state()),
        (stat.Number(Stat::kUserTime) + stat.Number(Stat::kSystemTime)) * ns_per_tick};
  }
  return threads;
}

}  // namespace sensorium::convert
