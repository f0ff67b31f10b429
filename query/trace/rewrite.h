// Changes a stored trace by way of a copy, so that a process that dies at any point leaves the old
// trace or the new one, whole.

#ifndef QUERY_TRACE_REWRITE_H_
#define QUERY_TRACE_REWRITE_H_

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

// `edit` runs in one transaction. Nothing that it replaces stays anywhere in the file, which gets
// mode 0600 and keeps its time, so that `last` and `gc` see the same order.
absl::Status RewriteTrace(const std::filesystem::path& trace,
                          const std::function<absl::Status(Database&)>& edit);

// The copies that rewrites have made in a directory.
class RewriteCopies {
 public:
  explicit RewriteCopies(const std::filesystem::path& directory);

  // An error if another live process has a copy of this trace.
  absl::Status CheckNoneLive(const std::filesystem::path& trace) const;

  const std::vector<std::filesystem::path>& of_dead_processes() const { return dead_; }

 private:
  std::vector<std::filesystem::path> dead_;
  std::vector<std::pair<std::string, int>> live_;  // The trace's file name, and the process.
};

}  // namespace sensorium::trace

#endif  // QUERY_TRACE_REWRITE_H_
