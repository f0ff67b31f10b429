#include "query/mcp/audit.h"

#include <algorithm>

#include "query/base/digest.h"
#include "query/base/list.h"
#include "query/base/quantity.h"
#include "query/mcp/protocol.h"
#include "query/trace/redact/redaction.h"

namespace sensorium::mcp {
namespace {

// A list may be a command line, and a member's key may say that its value is a secret.
Json WithoutSecrets(const Json& value, const std::string& key = "") {
  if (value.is_string())
    return trace::RedactedForLog({"--" + key, value.get<std::string>()}).back();
  if (!value.is_structured()) return value;
  if (value.is_array() && std::ranges::all_of(value, &Json::is_string))
    return trace::RedactedForLog(value.get<std::vector<std::string>>());
  Json clean(value.type());
  for (const auto& [name, part] : value.items()) {
    (value.is_array() ? clean.emplace_back() : clean[trace::RedactedForLog({name}).front()]) =
        WithoutSecrets(part, name);
  }
  return clean;
}

int64_t MillisecondsOf(const Call& call) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - call.started).count();
}

}  // namespace

void Audit::Ended(const Call& call, const Outcome& outcome) const {
  Json line = {{"arguments", call.arguments},
               {"exit", outcome.exit ? Json(*outcome.exit) : Json()},
               {"bytes", outcome.text.size()},
               {"truncated", outcome.bytes_held_back > 0},
               {"ms", MillisecondsOf(call)}};
  if (outcome.kind == Outcome::Kind::kTimedOut) {
    line["timeout"] = true;
  } else if (!outcome.cause.empty()) {
    line["cause"] = outcome.cause;
  }
  Write(call.tool, outcome, std::move(line));
}

void Audit::Rejected(const std::string& tool, const Rejection& rejection,
                     const Outcome& outcome) const {
  Json rejected = {
      {"code", kInvalidParams}, {"reason", rejection.reason}, {"message", rejection.message}};
  if (!rejection.fields.empty()) rejected["fields"] = rejection.fields;
  Write(tool, outcome, {{"rejected", rejected}});
}

void Audit::Cancelled(const Call& call, const Outcome& outcome, bool had_started) const {
  Write(call.tool, outcome,
        {{"arguments", call.arguments},
         {"cancelled", true},
         {"queued", !had_started},
         {"ms", had_started ? Json(MillisecondsOf(call)) : Json()}});
}

void Audit::Write(const std::string& tool, const Outcome& outcome, Json line) const {
  line["utc"] = UtcNow();
  line["tool"] = tool;
  line["outcome"] = EnumName(outcome.kind);
  line["runs"] = KeysOf(outcome.runs);
  if (!outcome.runs.empty()) line["digests"] = outcome.runs;
  line["cpu_ms"] = outcome.cpu_ms;
  line["shown_sha256"] = Sha256Hex(outcome.text);
  line["held_back"] = outcome.bytes_held_back;
  if (!outcome.gate.empty()) line["gate"] = outcome.gate;
  if (!outcome.authority.empty()) line["allowed_by"] = outcome.authority;
  if (!outcome.operation.empty()) line["operation"] = outcome.operation;
  append_(WithoutSecrets(line));
}

}  // namespace sensorium::mcp
