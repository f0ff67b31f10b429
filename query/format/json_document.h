// What `--json` and `--schema` print.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "query/format/json_fields.h"

namespace sensorium::query {

using JsonWalker = std::function<void(JsonOutput&)>;

// Each is one line of ASCII, whatever bytes the answer holds.
std::string AnswerDocument(const std::string& command, int exit_status, const JsonWalker& answer);
// `command` is empty if the call named none.
std::string ErrorDocument(const std::string& command, const absl::Status& error);

struct CommandType {
  std::string command;
  JsonWalker answer;
};

// The JSON Schema of every such document.
std::string SchemaDocument(const std::vector<CommandType>& commands);

}  // namespace sensorium::query
