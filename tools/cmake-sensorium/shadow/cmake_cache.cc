#include "tools/cmake-sensorium/shadow/cmake_cache.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace sensorium::driver {

std::optional<CMakeCache::value_type> ParseDefinition(std::string_view text) {
  static const RE2 kDefinition(R"re((?s)(?:"([^"]+)"|([^:=]+))(?::([^=]*))?=(.*))re", RE2::Latin1);
  std::string quoted_name;
  std::string name;
  CacheEntry entry;
  if (!RE2::FullMatch(text, kDefinition, &quoted_name, &name, &entry.type, &entry.value)) {
    return std::nullopt;
  }
  // CMake keeps a value's trailing blanks by quoting it.
  if (entry.value.size() >= 2 && entry.value.starts_with('\'') && entry.value.ends_with('\'')) {
    entry.value = entry.value.substr(1, entry.value.size() - 2);
  }
  if (entry.type.empty()) entry.type = "UNINITIALIZED";
  return {{quoted_name + name, std::move(entry)}};
}

CMakeCache ParseCMakeCache(std::string_view text) {
  CMakeCache cache;
  std::string help;
  for (absl::string_view line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "//")) {
      absl::StrAppend(&help, line);
    } else if (!absl::StartsWith(line, "#")) {
      if (auto definition = ParseDefinition({line.data(), line.size()})) {
        definition->second.help = help;
        cache.insert(*std::move(definition));
      }
      help.clear();
    }
  }
  return cache;
}

std::string DefinitionArgument(const std::string& name, const CacheEntry& entry) {
  const char* name_quote = absl::StrContains(name, ':') ? "\"" : "";
  const char* value_quote = entry.value.ends_with(' ') || entry.value.ends_with('\'') ? "'" : "";
  return absl::StrCat("-D", name_quote, name, name_quote, ":", entry.type, "=", value_quote,
                      entry.value, value_quote);
}

std::string CacheValue(const CMakeCache& cache, const std::string& name) {
  const auto found = cache.find(name);
  return found == cache.end() ? "" : found->second.value;
}

}  // namespace sensorium::driver
