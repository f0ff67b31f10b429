// What the server needs to know of a tool: its fields, and what to do about a call.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/base/json_value.h"
#include "query/command/parameter.h"
#include "query/mcp/execution.h"
#include "query/mcp/outcome.h"

namespace sensorium::mcp {

// Null if `object` has no such member, or is no object.
const Json& MemberOf(const Json& object, const std::string& key);

// Whether it is a string that a process can take as an argument, which cannot hold a NUL.
bool IsWord(const Json& value);
// JSON Schema counts 3.0 as one.
bool IsInteger(const Json& value);

struct Call {
  std::string tool;
  Json arguments;
  Clock::time_point started = Clock::now();
  // Once the tool has asked a Question: the form as the person filled it in, or null if they did
  // not accept it.
  std::optional<Json> answer = {};
};

// A form for the person. The tool is called again with the answer.
struct Question {
  std::string message;
  Json form;
};

// An outcome that is not there yet, and is asked for until it is.
using Wait = std::function<std::optional<Outcome>()>;

// A reply to a call whose work goes on. Whoever took that over writes its audit line.
struct Handover {
  Outcome reply;
};

using Step = std::variant<Outcome, Job, Question, Wait, Handover>;

struct Field {
  std::string name;
  Json schema;
  bool required = false;
};

struct Tool {
  std::string name;
  std::string description;
  std::vector<Field> fields;
  query::Effect effect = query::Effect::kReads;
  std::function<Step(const Call&)> handle;
  // Whether a call comes to no Job, and so need not wait for its turn.
  std::function<bool(const Call&)> is_immediate = [](const Call&) { return false; };
};

// Its entry in `tools/list`.
Json Listing(const Tool& tool, bool with_title);

struct Rejection {
  std::string reason;
  std::vector<std::string> fields;
  std::string message;
};

// Why `arguments` do not fit the tool's schema, if they do not.
std::optional<Rejection> CheckArguments(const Tool& tool, const Json& arguments);

}  // namespace sensorium::mcp
