// A command of the MCP server's operator. No tool stands for it.

#ifndef QUERY_COMMANDS_VERIFY_VERIFY_H_
#define QUERY_COMMANDS_VERIFY_VERIFY_H_

#include <optional>
#include <string>

#include "query/command/parameter.h"
#include "query/governance/receipts.h"

namespace sensorium::query {

struct TraceReport {
  std::string run;
  std::string digest;
  std::optional<governance::RunReceipt> receipt;
};

struct VerifyAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::optional<governance::ChainReport> chain;
  std::optional<std::string> missing_hash;  // What --expect named, if no line has it.
  std::optional<TraceReport> trace;
};

struct VerifyRequest {
  Signature Describe();
  absl::StatusOr<VerifyAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  std::optional<std::string> expected;
};

std::string ToText(const VerifyAnswer& answer);
void Describe(const VerifyAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_VERIFY_VERIFY_H_
