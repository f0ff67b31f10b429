// Between JSON and the types of run_meta.h: scalars, optionals, lists, maps, and structs that have
// SENSORIUM_KEYS.

#pragma once

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "query/base/json_value.h"
#include "query/base/json_writer.h"
#include "query/trace/run_meta.h"
#include "query/trace/stored_meta.h"

namespace sensorium::trace {

template <typename T>
concept IsOptional = requires(T value) { value.has_value(); };
template <typename T>
concept IsMap = requires { typename T::mapped_type; };
template <typename T>
concept HasKeys = requires { T::kKeys; };

// The keys that `Struct` itself lists.
template <HasKeys Struct>
inline constexpr auto kKeysOf = [] {
  std::string_view rest = Struct::kKeys;
  std::array<std::string_view, std::ranges::count(Struct::kKeys, ',') + 1> keys;
  for (std::string_view& key : keys) {
    key = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), key.size() + 2));
  }
  return keys;
}();

template <HasKeys Struct>
void ForEachKey(Struct& object, const auto& visit) {
  auto key = kKeysOf<Struct>.begin();
  object.WithMembers([&](auto&... members) { (visit(*key++, members), ...); });
}

// False if the JSON is absent or of another type. Plain text is then the JSON in a few words, and
// anything else stays as it was.
template <typename T>
bool Decode(const JsonNode& json, T& value) {
  const auto take = [&](const auto& found) {
    if (found) value = *found;
    return found.has_value();
  };
  if constexpr (std::same_as<T, bool>) {
    return take(json.Bool());
  } else if constexpr (std::integral<T>) {
    return take(json.Int());
  } else if constexpr (std::floating_point<T>) {
    return take(json.Real());
  } else if constexpr (std::same_as<T, MaybeText>) {
    return (value = json.Text()).has_value();
  } else if constexpr (std::same_as<T, std::string>) {
    value = InWords(json);
    return true;
  } else if constexpr (std::same_as<T, JsonText>) {
    if (json.IsPresent()) value.text = ToJson(json);
    return json.IsPresent();
  } else if constexpr (std::same_as<T, FieldsUsed>) {
    return false;  // It shares the document, which RunMeta::Read has.
  } else if constexpr (IsOptional<T>) {
    if (typename T::value_type inner = {}; Decode(json, inner)) value = std::move(inner);
    return value.has_value();
  } else if constexpr (HasKeys<T>) {
    if (!json.IsObject()) return false;
    // One pass over the members, since a look-up for each key would be most of the time.
    static constexpr JsonNode kAbsent;
    std::array<const JsonNode*, kKeysOf<T>.size() + 1> found;
    found.fill(&kAbsent);
    for (const JsonNode& child : json)
      found[std::ranges::find(kKeysOf<T>, child.key) - kKeysOf<T>.begin()] = &child;
    auto next = found.begin();
    value.WithMembers([&](auto&... members) { (Decode(**next++, members), ...); });
    return true;
  } else {
    if (IsMap<T> ? !json.IsObject() : !json.IsArray()) return false;
    if constexpr (requires { value.is_recorded; }) value.is_recorded = true;
    for (const JsonNode& child : json) {
      if constexpr (!IsMap<T>) {
        typename T::value_type item = {};
        Decode(child, item);
        value.insert(value.end(), std::move(item));
      } else if constexpr (std::same_as<typename T::key_type, std::string>) {
        Decode(child, value[std::string(child.key)]);
      } else if (int64_t number = 0; absl::SimpleAtoi(std::string(child.key), &number)) {
        Decode(child, value[number]);
      }
    }
    return true;
  }
}

template <HasKeys Struct>
void AddRows(const Struct& object, MetaRows& rows);

template <typename T>
std::string Encode(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return DumpJson(Json(value));
  } else if constexpr (std::same_as<T, JsonText>) {
    return value.text;
  } else if constexpr (std::same_as<T, FieldsUsed>) {
    return ToJson(*value.json);
  } else if constexpr (IsOptional<T>) {
    return value ? Encode(*value) : "null";
  } else if constexpr (HasKeys<T>) {
    MetaRows rows;
    AddRows(value, rows);
    JsonWriter json;
    json.Object([&] {
      for (const auto& row : rows) json.Field(row.first, [&] { json.Raw(row.second); });
    });
    return json.Take();
  } else {
    JsonWriter json;
    if constexpr (IsMap<T>) {
      json.Object([&] {
        for (const auto& item : value) {
          json.Key(AsDumped(absl::StrCat(item.first)));
          json.Raw(Encode(item.second));
        }
      });
    } else {
      json.List(value, [&](const auto& item) { json.Raw(Encode(item)); });
    }
    return json.Take();
  }
}

template <typename T>
bool IsUnset(const T& value) {
  if constexpr (requires { value.is_recorded; }) return !value.is_recorded && value.empty();
  if constexpr (std::same_as<T, bool> || IsOptional<T>) return !value;
  if constexpr (std::same_as<T, FieldsUsed>) return value.json == nullptr;
  return false;
}

template <HasKeys Struct>
void AddRows(const Struct& object, MetaRows& rows) {
  // The format has these as null or false, where any other key would be left out.
  constexpr std::string_view kAlwaysWritten[] = {"exit_status", "exit_signal", "code", "signal",
                                                 "incomplete",  "failed",      "task"};
  ForEachKey(object, [&](std::string_view key, const auto& member) {
    bool is_written = !IsUnset(member) || std::ranges::count(kAlwaysWritten, key) > 0;
    if constexpr (std::same_as<Struct, RedactionStamp>)
      is_written |= key == "key_id" && object.IsOn();
    if (is_written) rows.emplace_back(key, Encode(member));
  });
}

}  // namespace sensorium::trace
