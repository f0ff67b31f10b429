#include "query/model/predicate/enumerators.h"

#include <algorithm>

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
  if (names.empty()) return found;
  for (const auto& [type, enumerators] : reader.details().enumerators) {
    for (const auto& [label, digits] : enumerators) {
      const std::optional<lang::Number> value = lang::Number::ParseInteger(digits.text);
      for (const std::string& name : names) {
        if (value && Means(name, type, label) && std::ranges::count(found[name], *value) == 0)
          found[name].push_back(*value);
      }
    }
  }
  return found;
}

}  // namespace sensorium::query
