#include "query/mcp/tool.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace sensorium::mcp {
namespace {

// What the value should have been, if it does not fit.
std::optional<std::string> ExpectedInstead(const Json& schema, const Json& value) {
  const auto unless = [](bool fits, const std::string& wanted) {
    return fits ? std::nullopt : std::optional(wanted);
  };
  if (const Json& choices = MemberOf(schema, "enum"); choices.is_array()) {
    return unless(std::find(choices.begin(), choices.end(), value) != choices.end(),
                  "one of " + absl::StrJoin(choices.get<std::vector<std::string>>(), ", "));
  }
  const std::string type = schema.at("type");
  if (type == "boolean") return unless(value.is_boolean(), "true or false");
  if (type == "object") return unless(value.is_object(), "an object");
  if (type == "string") return unless(IsWord(value), "a string without NUL");
  if (type == "array") {
    return unless(value.is_array() && std::all_of(value.begin(), value.end(), IsWord),
                  "an array of strings without NUL");
  }
  if (!schema.contains("maximum")) return unless(IsInteger(value), "an integer");
  const Json& least = schema.at("minimum");
  const Json& most = schema.at("maximum");
  return unless(IsInteger(value) && value >= least && value <= most,
                absl::StrCat("an integer from ", least.dump(), " to ", most.dump()));
}

}  // namespace

const Json& MemberOf(const Json& object, const std::string& key) {
  static const Json kAbsent;
  const auto member = object.find(key);
  return member == object.end() ? kAbsent : *member;
}

bool IsWord(const Json& value) {
  return value.is_string() && value.get_ref<const std::string&>().find('\0') == std::string::npos;
}

bool IsInteger(const Json& value) {
  if (value.is_number_unsigned()) return value.get<uint64_t>() <= INT64_MAX;
  if (!value.is_number_float()) return value.is_number();
  const double number = value.get<double>();
  return number == std::trunc(number) && std::abs(number) < 0x1p63;
}

Json Listing(const Tool& tool, bool with_title) {
  Json schema = {
      {"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
  for (const Field& field : tool.fields) {
    schema["properties"][field.name] = field.schema;
    if (field.required) schema["required"].push_back(field.name);
  }
  const bool reads = tool.effect == query::Effect::kReads;
  const bool executes = tool.effect == query::Effect::kExecutes;
  Json listing = {{"name", tool.name},
                  {"description", tool.description},
                  {"inputSchema", schema},
                  {"annotations",
                   {{"readOnlyHint", reads},
                    {"idempotentHint", reads},
                    {"openWorldHint", executes},
                    {"destructiveHint", executes}}}};
  if (with_title) {
    listing["title"] = "Sensorium: " + absl::StrReplaceAll(tool.name, {{"_", " "}});
  }
  return listing;
}

std::optional<Rejection> CheckArguments(const Tool& tool, const Json& arguments) {
  std::vector<std::string> valid;
  std::vector<std::string> bad;
  std::vector<std::string> complaints;
  std::vector<std::string> missing;
  for (const Field& field : tool.fields) {
    valid.push_back(field.name);
    const bool is_given = arguments.contains(field.name);
    const Json& value = MemberOf(arguments, field.name);
    if (const auto wanted = ExpectedInstead(field.schema, value); is_given && wanted) {
      bad.push_back(field.name);
      complaints.push_back(absl::StrCat(field.name, " must be ", *wanted));
    }
    if (field.required && (!is_given || value == Json::array())) missing.push_back(field.name);
  }
  std::vector<std::string> unknown;
  for (const auto& [name, value] : arguments.items()) {
    if (std::ranges::count(valid, name) == 0) unknown.push_back(name);
  }
  if (!unknown.empty()) {
    return Rejection{"unknown_fields", unknown,
                     absl::StrCat("unknown fields: ", absl::StrJoin(unknown, ", "), "; valid: ",
                                  valid.empty() ? "none" : absl::StrJoin(valid, ", "))};
  }
  if (!bad.empty()) {
    return Rejection{"bad_fields", bad, "bad values: " + absl::StrJoin(complaints, "; ")};
  }
  if (missing.empty()) return std::nullopt;
  return Rejection{"missing_fields", missing, "missing fields: " + absl::StrJoin(missing, ", ")};
}

}  // namespace sensorium::mcp
