#include "query/trace/meta.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_join.h"
#include "query/base/json_writer.h"

namespace sensorium::trace {
namespace {

// The table's rows as the members of one object. The nodes point into the keys and the readers.
struct Table {
  std::deque<std::pair<std::string, JsonReader>> rows;
  std::vector<JsonNode> nodes = {{.type = JsonNode::Type::kObject}};
};

}  // namespace

Meta Meta::Read(Database& database, Extent extent) {
  const auto table = std::make_shared<Table>();
  std::vector<JsonNode>& nodes = table->nodes;
  Statement rows = database.Prepare(
      extent == Extent::kWhole
          ? "SELECT key, value FROM meta"
          : "SELECT key, iif(key IN ('env', 'elisions', 'source_hashes', 'children',"
            " 'child_runs', 'redaction', 'enumerators', 'thread_states', 'signatures',"
            " 'overloaded'), 'null', value) FROM "
            "meta");
  while (rows.Step()) {
    auto& [key, reader] = table->rows.emplace_back(rows.Text(0), JsonReader());
    const JsonNode& value = reader.Parse(rows.Text(1));
    if (!value.IsPresent()) {
      database.ReportDamage("meta." + key + " is not valid JSON");
      continue;
    }
    nodes.insert(nodes.end(), &value, &value + value.extent)->key = key;
    ++nodes.front().children;
  }
  nodes.front().extent = nodes.size();
  return Meta({table, nodes.data()});
}

Meta Meta::Parse(std::string_view json) {
  const auto reader = std::make_shared<JsonReader>();
  const JsonNode& root = reader->Parse(json);
  return root.IsPresent() ? Meta({reader, &root}) : Meta();
}

Meta Meta::operator[](std::string_view key) const {
  if (!node_) return {};
  const JsonNode& member = (*node_)[key];
  return member.IsPresent() ? Within(member) : Meta();
}

bool Meta::IsNull() const { return node_ && node_->IsNull(); }

bool Meta::IsObject() const { return node_ && node_->IsObject(); }

bool Meta::IsArray() const { return node_ && node_->IsArray(); }

std::optional<bool> Meta::Bool() const { return node_ ? node_->Bool() : std::nullopt; }

std::optional<int64_t> Meta::Int() const { return node_ ? node_->Int() : std::nullopt; }

std::optional<double> Meta::Real() const { return node_ ? node_->Real() : std::nullopt; }

std::optional<std::string> Meta::Text() const { return node_ ? node_->Text() : std::nullopt; }

std::vector<std::string> Meta::Texts() const {
  std::vector<std::string> texts;
  for (const Meta& element : Elements()) texts.push_back(element.Describe());
  return texts;
}

std::vector<Meta> Meta::Elements() const {
  std::vector<Meta> elements;
  if (!IsArray()) return elements;
  for (const JsonNode& element : *node_) elements.push_back(Within(element));
  return elements;
}

std::vector<std::pair<std::string, Meta>> Meta::Members() const {
  std::vector<std::pair<std::string, Meta>> members;
  if (!IsObject()) return members;
  for (const JsonNode& member : *node_) members.emplace_back(member.key, Within(member));
  std::ranges::sort(members, {}, &std::pair<std::string, Meta>::first);
  return members;
}

std::string Meta::Describe() const {
  if (!node_) return "?";
  if (node_->HasText()) return std::string(node_->text);
  if (IsArray()) return "[" + absl::StrJoin(Texts(), ", ") + "]";
  if (!IsObject()) return Json();
  std::vector<std::string> members;
  for (const auto& [name, value] : Members()) members.push_back(name + "=" + value.Describe());
  return absl::StrJoin(members, " ");
}

std::string Meta::Json() const { return node_ ? ToJson(*node_) : "null"; }

}  // namespace sensorium::trace
