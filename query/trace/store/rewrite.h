// Changes a stored trace by way of a copy, so that a process that dies at any point leaves the old
// trace or the new one, whole.

#pragma once

#include <filesystem>
#include <functional>

#include "absl/status/status.h"
#include "query/trace/sqlite.h"

namespace sensorium::trace {

// `edit` runs in one transaction. Nothing that it replaces stays anywhere in the file, which gets
// mode 0600 and keeps its time, so that `last` and `gc` see the same order.
absl::Status RewriteTrace(const std::filesystem::path& trace,
                          const std::function<absl::Status(Database&)>& edit);

// An error if another live process is rewriting this trace.
absl::Status CheckNoOtherRewrite(const std::filesystem::path& trace);

}  // namespace sensorium::trace
