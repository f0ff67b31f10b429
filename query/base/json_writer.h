// Writes compact JSON as it goes: payloads, answers, pages and exports.
//
// Nearly all of a trace is short keys and names with nothing to escape, which this copies whole.
// RapidJSON's writer goes byte by byte, which was a fifth of a conversion, and no library's writes
// back the lone surrogates that JsonReader lets in.

#pragma once

#include <rapidjson/stringbuffer.h>

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "query/base/json_reader.h"

namespace sensorium {

// How strings are written.
enum class JsonStrings : uint8_t {
  kVerbatim,   // As JsonReader would give them back, whatever their bytes.
  kAscii,      // With every other character escaped, as Python does.
  kPrintable,  // Made printable first, as in the text answers, which also makes them UTF-8.
};

class JsonWriter {
 public:
  explicit JsonWriter(JsonStrings strings = JsonStrings::kVerbatim) : strings_(strings) {}

  // Lasts until the next write.
  std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }
  void Clear() {
    buffer_.Clear();
    follows_value_ = false;
  }
  // What has been written, which is then forgotten.
  std::string Take();

  void StartObject() { Start('{'); }
  void EndObject() { End('}'); }
  void StartArray() { Start('['); }
  void EndArray() { End(']'); }

  // These two are inlined so that a constant is checked as it is compiled.
  [[gnu::always_inline]] void Key(std::string_view key) {
    String(key);
    buffer_.Put(':');
    follows_value_ = false;
  }
  [[gnu::always_inline]] void String(std::string_view text) {
    Separate();
    if (strings_ == JsonStrings::kVerbatim ? NeedsCare<true>(text) : NeedsCare<false>(text))
      return Escape(text);
    char* quoted = buffer_.Push(text.size() + 2);
    quoted[0] = quoted[text.size() + 1] = '"';
    text.copy(quoted + 1, text.size());
  }

  void Number(int64_t number) {
    constexpr size_t kLongest = sizeof "-9223372036854775808";
    Separate();
    char* start = buffer_.Push(kLongest);
    buffer_.Pop(start + kLongest - std::to_chars(start, start + kLongest, number).ptr);
  }
  // One value that is JSON already.
  void Raw(std::string_view json) {
    Separate();
    Append(json);
  }

  // Any one value.
  void Put(bool value) { Raw(value ? "true" : "false"); }
  void Put(std::integral auto value) { Number(static_cast<int64_t>(value)); }
  void Put(double value);
  void Put(const char* value) { String(value); }
  void Put(const std::string& value) { String(value); }
  void Put(std::string_view value) { String(value); }
  void Put(const JsonNode& value);  // As it was read, but for white space. An absent one is null.
  void Put(const std::invocable auto& write) { write(); }
  template <typename T>
  void Put(const std::optional<T>& value) {
    value ? Put(*value) : Raw("null");
  }
  template <std::ranges::range Range>
  void Put(const Range& values) {
    if constexpr (requires { typename Range::mapped_type; }) {
      Object([&] {
        for (const auto& [key, value] : values) Field(key, value);
      });
    } else {
      List(values, [&](const auto& value) { Put(value); });
    }
  }

  void Field(std::string_view name, const auto& value) {
    Key(name);
    Put(value);
  }

  void Object(const auto& write_fields) {
    StartObject();
    write_fields();
    EndObject();
  }

  void List(const auto& items, const auto& write_item) {
    StartArray();
    for (const auto& item : items) write_item(item);
    EndArray();
  }

  // A field that lists an object for each item.
  void Objects(std::string_view name, const auto& items, const auto& write_fields) {
    Key(name);
    List(items, [&](const auto& item) { Object([&] { write_fields(item); }); });
  }

 private:
  // With no early exit, the compiler takes many bytes at a step. 0xed may start a surrogate.
  template <bool kIsVerbatim>
  [[gnu::always_inline]] static bool NeedsCare(std::string_view text) {
    unsigned char any = 0;
    for (const unsigned char byte : text)
      any |=
          (byte < ' ') | (byte == '"') | (byte == '\\') | (kIsVerbatim ? byte == 0xed : byte > '~');
    return any != 0;
  }

  void Append(std::string_view text) { text.copy(buffer_.Push(text.size()), text.size()); }
  void Separate() {
    if (std::exchange(follows_value_, true)) buffer_.Put(',');
  }
  void Start(char bracket) {
    Separate();
    buffer_.Put(bracket);
    follows_value_ = false;
  }
  void End(char bracket) {
    buffer_.Put(bracket);
    follows_value_ = true;
  }
  void Escape(std::string_view text);

  rapidjson::StringBuffer buffer_;
  JsonStrings strings_;
  bool follows_value_ = false;
};

// The JSON of one value.
std::string ToJson(const auto& value, JsonStrings strings = JsonStrings::kVerbatim) {
  JsonWriter json(strings);
  json.Put(value);
  return json.Take();
}

}  // namespace sensorium
