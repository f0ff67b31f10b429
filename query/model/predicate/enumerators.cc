#include "query/model/predicate/enumerators.h"

#include <algorithm>

#include "query/base/json_reader.h"
#include "query/model/state/frame_state.h"

namespace sensorium::query {
namespace {

// A scoped enumerator's label has its type in it, and a name must have that too.
bool Means(const std::string& name, const std::string& type, const std::string& label) {
  if (label.find("::") != std::string::npos) {
    return name.find("::") != std::string::npos && IsNameOf(name, label);
  }
  const size_t split = type.rfind("::");
  const std::string scope = split == std::string::npos ? "" : type.substr(0, split + 2);
  return IsNameOf(name, type + "::" + label) || IsNameOf(name, scope + label);
}

}  // namespace

Enumerators FindEnumerators(trace::Reader& reader, const std::vector<std::string>& names) {
  Enumerators found;
  trace::Statement& row = reader.Cached("SELECT value FROM meta WHERE key = 'enumerators'").With();
  JsonReader json;
  for (const JsonNode& type : json.Parse(row.Step() ? row.Text(0) : "")) {
    for (const JsonNode& enumerator : type) {
      const std::optional<lang::Number> value = lang::Number::ParseInteger(enumerator.text);
      for (const std::string& name : names) {
        if (value && Means(name, std::string(type.key), std::string(enumerator.key)) &&
            std::ranges::count(found[name], *value) == 0) {
          found[name].push_back(*value);
        }
      }
    }
  }
  return found;
}

}  // namespace sensorium::query
