// The operator's commands. No tool stands for either.

#ifndef QUERY_GOVERNANCE_COMMANDS_H_
#define QUERY_GOVERNANCE_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "query/commands/parameter.h"
#include "query/governance/grants.h"
#include "query/governance/receipts.h"

namespace sensorium::governance {

struct ConsentAnswer {
  query::ExitStatus status = query::ExitStatus::kYes;
  std::vector<Grant> grants;
  std::optional<Grant> revoked;
};

struct ConsentRequest {
  query::Signature Describe();
  absl::StatusOr<ConsentAnswer> Run(const trace::Store& store) const;

  std::string verb;
  std::optional<std::string> id;
};

struct TraceReport {
  std::string run;
  std::string digest;
  std::optional<RunReceipt> receipt;
};

struct VerifyAnswer {
  query::ExitStatus status = query::ExitStatus::kYes;
  std::optional<ChainReport> chain;
  std::optional<std::string> missing_hash;  // What --expect named, if no line has it.
  std::optional<TraceReport> trace;
};

struct VerifyRequest {
  query::Signature Describe();
  absl::StatusOr<VerifyAnswer> Run(const trace::Store& store) const;

  std::optional<std::string> run;
  std::optional<std::string> expected;
};

std::string ToText(const ConsentAnswer& answer);
std::string ToText(const VerifyAnswer& answer);

}  // namespace sensorium::governance

#endif  // QUERY_GOVERNANCE_COMMANDS_H_
