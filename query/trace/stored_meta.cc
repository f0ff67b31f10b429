#include "query/trace/stored_meta.h"

#include <deque>

#include "absl/strings/str_join.h"
#include "query/base/json_writer.h"

namespace sensorium::trace {

std::shared_ptr<const JsonNode> ReadMetaTable(Database& database, const std::string& skipped) {
  // The nodes point into the keys and the readers.
  struct Document {
    std::deque<std::pair<std::string, JsonReader>> rows;
    std::vector<JsonNode> nodes = {{.type = JsonNode::Type::kObject}};
  };
  const auto document = std::make_shared<Document>();
  std::vector<JsonNode>& nodes = document->nodes;
  for (Statement row =
           database.Prepare("SELECT key, iif(key IN (" + skipped + "), 'null', value) FROM meta");
       row.Step();) {
    auto& [key, reader] = document->rows.emplace_back(row.Text(0), JsonReader());
    const JsonNode& value = reader.Parse(row.Text(1));
    if (!value.IsPresent()) {
      database.ReportDamage("meta." + key + " is not valid JSON");
      continue;
    }
    nodes.insert(nodes.end(), &value, &value + value.extent)->key = key;
    ++nodes.front().children;
  }
  nodes.front().extent = nodes.size();
  return {document, nodes.data()};
}

std::shared_ptr<const JsonNode> ParseShared(std::string_view json) {
  const auto reader = std::make_shared<JsonReader>();
  return {reader, &reader->Parse(json)};
}

std::map<std::string_view, const JsonNode*> MembersByName(const JsonNode& object) {
  std::map<std::string_view, const JsonNode*> members;
  if (!object.IsObject()) return members;
  for (const JsonNode& member : object) members.emplace(member.key, &member);
  return members;
}

const JsonNode& ShownCaps(const JsonNode& meta) { return meta["caps"]; }

std::map<std::string_view, const JsonNode*> ShownRedaction(const JsonNode& meta) {
  auto members = MembersByName(meta["redaction"]);
  members.erase("env");
  return members;
}

// The environment's values and whole digests are never shown, and the others are only bulk.
std::map<std::string_view, const JsonNode*> ShownOtherKeys(const JsonNode& meta) {
  auto members = MembersByName(meta);
  for (const char* key :
       {"env", "fields_used", "overloaded", "redaction", "signatures", "sites", "source_hashes"})
    members.erase(key);
  return members;
}

std::string InWords(const JsonNode& value) {
  if (value.HasText()) return std::string(value.text);
  std::vector<std::string> parts;
  if (value.IsArray()) {
    for (const JsonNode& element : value) parts.push_back(InWords(element));
    return "[" + absl::StrJoin(parts, ", ") + "]";
  }
  if (!value.IsObject()) return value.IsPresent() ? ToJson(value) : "?";
  for (const auto& [name, member] : MembersByName(value))
    parts.push_back(std::string(name) + "=" + InWords(*member));
  return absl::StrJoin(parts, " ");
}

}  // namespace sensorium::trace
