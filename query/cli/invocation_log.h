#ifndef QUERY_CLI_INVOCATION_LOG_H_
#define QUERY_CLI_INVOCATION_LOG_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "query/trace/store/store.h"

namespace sensorium::cli {

// By SENSORIUM_NO_INVOCATION_LOG.
bool LogsAreDisabled();

// Appends one line to the store's invocations.jsonl, unless logs are disabled.
// `outcome` is the error that the command ended with, if any.
absl::Status LogInvocation(const trace::Store& store, const std::vector<std::string>& arguments,
                           int exit_status, const absl::Status& outcome);

}  // namespace sensorium::cli

#endif  // QUERY_CLI_INVOCATION_LOG_H_
