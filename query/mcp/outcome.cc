#include "query/mcp/outcome.h"

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"

namespace sensorium::mcp {
namespace {

// Below the least --max-output, so that a refusal fits under any cap.
constexpr size_t kLongestReason = 4000;

}  // namespace

Outcome Outcome::Done(const std::string& headline, const std::string& body) {
  return {.text = absl::StrCat("exit 0: ", headline, "\n", body), .exit = 0};
}

Outcome Outcome::Running(const std::string& headline) {
  return {.text = absl::StrCat("running: ", headline, "\n")};
}

Outcome Outcome::Refused(const std::string& gate, const std::string& reason) {
  return {.kind = Kind::kRefused,
          .text = absl::StrCat("exit 2: refused by the ", gate, " gate; nothing was run\n",
                               "error: ", text::Clipped(reason, kLongestReason), "\n"),
          .is_error = true,
          .exit = 2,
          .gate = gate};
}

Outcome Outcome::Cancelled() { return {.kind = Kind::kCancelled, .is_error = true}; }

}  // namespace sensorium::mcp
