// An invocation's directory of spools, seen from outside while its driver may still be at work.
// Nothing here takes its locks, which the driver and `convert` would take for a launcher's.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/cmake-sensorium/convert/live/live_trace.h"

namespace sensorium::convert {

struct FoundSpool {
  std::filesystem::path path;
  std::string run_id;
  pid_t pid = 0;
  uint64_t start_ns = 0;
  bool is_running = false;
};

class LiveInvocation {
 public:
  // `directory` may also be one that a program started by hand was given. Traces are redacted with
  // the key of `store`.
  LiveInvocation(std::filesystem::path directory, const trace::Store& store);

  // One for each directory in `spools`.
  static std::vector<std::unique_ptr<LiveInvocation>> AllIn(const std::filesystem::path& spools,
                                                            const trace::Store& store);
  static std::unique_ptr<LiveInvocation> Holding(const std::filesystem::path& spool,
                                                 const trace::Store& store);

  const std::optional<InvocationRecord>& record() const { return conversion_.invocation; }
  ConversionContext& conversion() { return conversion_; }

  // Nothing once the driver has ended.
  std::optional<pid_t> Driver() const;

  // The spools that no earlier call gave, in the order that their processes started.
  std::vector<FoundSpool> FindNewSpools();

  // Null if its process is to have no trace, or the spool has gone. Processes are given the run ids
  // that `renamed` has for their spools, and are then snapshots.
  using RunIds = std::map<std::filesystem::path, std::string>;
  std::unique_ptr<LiveTrace> Open(const FoundSpool& spool, const RunIds& renamed = {});

 private:
  const std::filesystem::path directory_;
  ConversionContext conversion_;
  std::set<std::filesystem::path> found_;
  std::map<std::filesystem::path, std::shared_ptr<Launch>> launches_;  // Read since the last find.
};

}  // namespace sensorium::convert
