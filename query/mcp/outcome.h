// How a call ended: what the client is shown, and what the audit file says of it.

#ifndef QUERY_MCP_OUTCOME_H_
#define QUERY_MCP_OUTCOME_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "query/base/enum_names.h"

namespace sensorium::mcp {

// The content digest of each trace that a call made, by run id.
using RunDigests = std::map<std::string, std::string>;

struct Outcome {
  enum class Kind : uint8_t { kCompleted, kRefused, kFailed, kTimedOut, kCancelled };

  // The server's own answer, under `exit 0:`.
  static Outcome Done(const std::string& headline, const std::string& body = "");
  // Work that goes on, under `running:`.
  static Outcome Running(const std::string& headline);
  // Nothing was run. `reason` may quote the client.
  static Outcome Refused(const std::string& gate, const std::string& reason);
  static Outcome Cancelled();

  Kind kind = Kind::kCompleted;
  std::string text = {};  // The header line, then the body.
  bool is_error = false;
  std::optional<int> exit = {};
  std::string cause = {};  // Why there is no exit status.
  std::string gate = {};
  std::string authority = {};  // What allowed a governed run, such as `action:test`.
  std::string operation = {};  // The id of a deferred run.
  int64_t bytes_held_back = 0;
  int64_t cpu_ms = 0;
  RunDigests runs = {};
};
SENSORIUM_ENUM_NAMES(Outcome::Kind, {kCompleted, "completed"}, {kRefused, "refused"},
                     {kFailed, "failed"}, {kTimedOut, "timed_out"}, {kCancelled, "cancelled"});

}  // namespace sensorium::mcp

#endif  // QUERY_MCP_OUTCOME_H_
