// JSON as a tree that can be built and edited, for small documents: MCP's messages, CMake's files
// and our own records. What is in a trace needs JsonReader.

#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "query/base/utf8.h"

namespace sensorium {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

// Both are valid whatever bytes the strings hold: what is not UTF-8 becomes U+FFFD.
template <typename Tree = Json>
std::string DumpJson(const Tree& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Tree::error_handler_t::replace);
}
template <typename Tree = Json>
std::string DumpAsciiJson(const Tree& value, int indent = -1) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Tree::error_handler_t::replace);
}

// The bytes as those two leave them.
inline std::string AsDumped(std::string_view bytes) {
  return IsUtf8(bytes) ? std::string(bytes) : Json::parse(DumpJson(Json(bytes))).get<std::string>();
}

}  // namespace sensorium
