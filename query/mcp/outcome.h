// How a call ended: what the client is shown, and what the audit file says of it.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "query/base/enum_names.h"
#include "query/base/escape.h"

namespace sensorium::mcp {

// The content digest of each trace that a call made, by run id.
using RunDigests = std::map<std::string, std::string>;

// Below the least --max-output, so that a refusal fits under any cap.
inline constexpr size_t kLongestReason = 4000;

struct Outcome {
  enum class Kind : uint8_t { kCompleted, kRefused, kFailed, kTimedOut, kCancelled };

  // The server's own answer, under `exit 0:`.
  static Outcome Done(const std::string& headline, const std::string& body = "") {
    return {.text = absl::StrCat("exit 0: ", headline, "\n", body), .exit = 0};
  }

  // Work that goes on, under `running:`.
  static Outcome Running(const std::string& headline) {
    return {.text = absl::StrCat("running: ", headline, "\n")};
  }

  // Nothing was run. `reason` may quote the client.
  static Outcome Refused(const std::string& gate, const std::string& reason) {
    return {.kind = Kind::kRefused,
            .text = absl::StrCat("exit 2: refused by the ", gate, " gate; nothing was run\n",
                                 "error: ", text::Clipped(reason, kLongestReason), "\n"),
            .is_error = true,
            .exit = 2,
            .gate = gate};
  }

  static Outcome Cancelled() { return {.kind = Kind::kCancelled, .is_error = true}; }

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
