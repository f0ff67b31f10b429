// The entries of a CMakeCache.txt.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sensorium::driver {

struct CacheEntry {
  std::string type;  // BOOL, STRING, PATH, INTERNAL and so on.
  std::string value;
  std::string help = {};
};

using CMakeCache = std::map<std::string, CacheEntry>;

CMakeCache ParseCMakeCache(std::string_view text);

// Parses NAME=VALUE or NAME:TYPE=VALUE, as it follows -D.
std::optional<CMakeCache::value_type> ParseDefinition(std::string_view text);
// The -D argument that makes the entry.
std::string DefinitionArgument(const std::string& name, const CacheEntry& entry);

// Empty if there is no such entry.
std::string CacheValue(const CMakeCache& cache, const std::string& name);

}  // namespace sensorium::driver
