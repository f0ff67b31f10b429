#include "query/trace/meta.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"

namespace sensorium::trace {
namespace {

using nlohmann::json;

constexpr int kMaxNesting = 32;

std::optional<json> Parse(std::string_view text) {
  bool too_deep = false;
  const auto watch_depth = [&too_deep](int depth, json::parse_event_t, json&) {
    too_deep |= depth > kMaxNesting;
    return true;
  };
  json value = json::parse(text, watch_depth, /*allow_exceptions=*/false);
  if (value.is_discarded() || too_deep) return std::nullopt;
  return value;
}

}  // namespace

Meta Meta::Read(Database& database, Extent extent) {
  auto document = std::make_shared<json>(json::object());
  Statement rows = database.Prepare(
      extent == Extent::kWhole
          ? "SELECT key, value FROM meta"
          : "SELECT key, iif(key IN ('env', 'elisions', 'sites', 'source_hashes', 'children',"
            " 'child_runs', 'redaction'), 'null', value) FROM meta");
  while (rows.Step()) {
    const std::string key(rows.Text(0));
    if (std::optional<json> value = Parse(rows.Text(1))) {
      (*document)[key] = *std::move(value);
    } else {
      database.ReportDamage("meta." + key + " is not valid JSON");
    }
  }
  return Meta(std::move(document));
}

Meta Meta::operator[](std::string_view key) const {
  if (!IsObject()) return {};
  const auto member = node_->find(key);
  return member == node_->end() ? Meta() : Within(*member);
}

bool Meta::IsNull() const { return node_ && node_->is_null(); }

bool Meta::IsObject() const { return node_ && node_->is_object(); }

std::optional<bool> Meta::Bool() const {
  return node_ && node_->is_boolean() ? std::optional(node_->get<bool>()) : std::nullopt;
}

std::optional<int64_t> Meta::Int() const {
  return node_ && node_->is_number_integer() ? std::optional(node_->get<int64_t>()) : std::nullopt;
}

std::optional<double> Meta::Real() const {
  return node_ && node_->is_number() ? std::optional(node_->get<double>()) : std::nullopt;
}

std::optional<std::string> Meta::Text() const {
  return node_ && node_->is_string() ? std::optional(node_->get<std::string>()) : std::nullopt;
}

std::vector<std::string> Meta::Texts() const {
  std::vector<std::string> texts;
  for (const Meta& element : Elements()) texts.push_back(element.Describe());
  return texts;
}

std::vector<Meta> Meta::Elements() const {
  std::vector<Meta> elements;
  if (!node_ || !node_->is_array()) return elements;
  for (const json& element : *node_) elements.push_back(Within(element));
  return elements;
}

std::vector<std::pair<std::string, Meta>> Meta::Members() const {
  std::vector<std::pair<std::string, Meta>> members;
  if (!IsObject()) return members;
  for (const auto& [name, value] : node_->get_ref<const json::object_t&>()) {
    members.emplace_back(name, Within(value));
  }
  return members;
}

std::string Meta::Describe() const {
  if (!node_) return "?";
  if (node_->is_string()) return node_->get<std::string>();
  if (node_->is_array()) return "[" + absl::StrJoin(Texts(), ", ") + "]";
  if (!node_->is_object()) return node_->dump();
  std::vector<std::string> members;
  for (const auto& [name, value] : Members()) members.push_back(name + "=" + value.Describe());
  return absl::StrJoin(members, " ");
}

}  // namespace sensorium::trace
