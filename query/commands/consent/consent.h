// A command of the MCP server's operator. No tool stands for it.

#ifndef QUERY_COMMANDS_CONSENT_CONSENT_H_
#define QUERY_COMMANDS_CONSENT_CONSENT_H_

#include <optional>
#include <string>
#include <vector>

#include "query/command/parameter.h"
#include "query/governance/grants.h"

namespace sensorium::query {

struct ConsentAnswer {
  ExitStatus status = ExitStatus::kYes;
  std::vector<governance::Grant> grants;
  std::optional<governance::Grant> revoked;
};

struct ConsentRequest {
  Signature Describe();
  absl::StatusOr<ConsentAnswer> Run(const trace::Store& store) const;

  std::string verb;
  std::optional<std::string> id;
};

std::string ToText(const ConsentAnswer& answer);
void Describe(const ConsentAnswer& answer, JsonObject& out);

}  // namespace sensorium::query

#endif  // QUERY_COMMANDS_CONSENT_CONSENT_H_
