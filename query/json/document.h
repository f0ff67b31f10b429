// What `--json` and `--schema` print.

#ifndef QUERY_JSON_DOCUMENT_H_
#define QUERY_JSON_DOCUMENT_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "query/json/fields.h"

namespace sensorium::json {

using Walker = std::function<void(Output&)>;

// Each is one line of ASCII, whatever bytes the answer holds.
std::string AnswerDocument(const std::string& command, int exit_status, const Walker& answer);
// `command` is empty if the call named none.
std::string ErrorDocument(const std::string& command, const absl::Status& error);

struct CommandType {
  std::string command;
  Walker answer;
};

// The JSON Schema of every such document.
std::string SchemaDocument(const std::vector<CommandType>& commands);

}  // namespace sensorium::json

#endif  // QUERY_JSON_DOCUMENT_H_
