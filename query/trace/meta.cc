#include "query/trace/meta.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>

#include "absl/strings/str_join.h"
#include "query/base/json_tape.h"

namespace sensorium::trace {
namespace {

using Type = JsonNode::Type;

// The table's rows as the members of one object. The nodes point into the keys and the tapes.
struct Table {
  std::deque<std::pair<std::string, JsonTape>> rows;
  std::vector<JsonNode> nodes = {{.type = Type::kObject, .key = {}, .text = {}}};
};

template <typename Number>
std::optional<Number> NumberOf(const JsonNode* node) {
  if (node == nullptr || !node->is_number) return std::nullopt;
  Number number = 0;
  const auto [end, error] = std::from_chars(node->text.begin(), node->text.end(), number);
  if (error != std::errc() || end != node->text.end() || !std::isfinite(number))
    return std::nullopt;
  return number;
}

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
    auto& [key, tape] = table->rows.emplace_back(rows.Text(0), JsonTape());
    const JsonNode* value = tape.Parse(rows.Text(1));
    if (value == nullptr) {
      database.ReportDamage("meta." + key + " is not valid JSON");
      continue;
    }
    nodes.insert(nodes.end(), value, value + value->extent)->key = key;
    ++nodes.front().children;
  }
  nodes.front().extent = nodes.size();
  return Meta({table, nodes.data()});
}

Meta Meta::Parse(std::string_view json) {
  const auto tape = std::make_shared<JsonTape>();
  return Meta({tape, tape->Parse(json)});
}

Meta Meta::operator[](std::string_view key) const {
  const JsonNode* member = node_ ? node_->Find(key) : nullptr;
  return member == nullptr ? Meta() : Within(*member);
}

bool Meta::IsNull() const { return node_ && node_->type == Type::kNull; }

bool Meta::IsObject() const { return node_ && node_->type == Type::kObject; }

bool Meta::IsArray() const { return node_ && node_->type == Type::kArray; }

std::optional<bool> Meta::Bool() const {
  if (!node_ || (!node_->IsTrue() && node_->type != Type::kFalse)) return std::nullopt;
  return node_->IsTrue();
}

std::optional<int64_t> Meta::Int() const { return NumberOf<int64_t>(node_.get()); }

std::optional<double> Meta::Real() const { return NumberOf<double>(node_.get()); }

std::optional<std::string> Meta::Text() const {
  if (!node_ || node_->type != Type::kScalar || node_->is_number) return std::nullopt;
  return std::string(node_->text);
}

std::vector<std::string> Meta::Texts() const {
  std::vector<std::string> texts;
  for (const Meta& element : Elements()) texts.push_back(element.Describe());
  return texts;
}

std::vector<Meta> Meta::Elements() const {
  std::vector<Meta> elements;
  if (!IsArray()) return elements;
  node_->ForEachChild([&](const JsonNode& element) { elements.push_back(Within(element)); });
  return elements;
}

std::vector<std::pair<std::string, Meta>> Meta::Members() const {
  std::vector<std::pair<std::string, Meta>> members;
  if (!IsObject()) return members;
  node_->ForEachChild(
      [&](const JsonNode& member) { members.emplace_back(member.key, Within(member)); });
  std::ranges::sort(members, {}, &std::pair<std::string, Meta>::first);
  return members;
}

std::string Meta::Describe() const {
  if (!node_) return "?";
  if (node_->type == Type::kScalar) return std::string(node_->text);
  if (IsArray()) return "[" + absl::StrJoin(Texts(), ", ") + "]";
  if (!IsObject()) return Json();
  std::vector<std::string> members;
  for (const auto& [name, value] : Members()) members.push_back(name + "=" + value.Describe());
  return absl::StrJoin(members, " ");
}

std::string Meta::Json() const {
  if (!node_) return "null";
  std::string json;
  AppendJson(*node_, json);
  return json;
}

}  // namespace sensorium::trace
