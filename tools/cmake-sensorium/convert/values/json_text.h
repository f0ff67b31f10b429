// Writes compact JSON. Nearly all of a trace is short keys and names with nothing to escape, which
// this copies whole where RapidJSON's writer goes byte by byte; that was a fifth of a conversion.
#ifndef TOOLS_CMAKE_SENSORIUM_CONVERT_VALUES_JSON_TEXT_H_
#define TOOLS_CMAKE_SENSORIUM_CONVERT_VALUES_JSON_TEXT_H_

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sensorium::convert {

class JsonText {
 public:
  void Clear() {
    buffer_.Clear();
    follows_value_ = false;
  }
  std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  void StartObject() { Start('{'); }
  void EndObject() { End('}'); }
  void StartArray() { Start('['); }
  void EndArray() { End(']'); }

  [[gnu::always_inline]] void Key(std::string_view key) {
    String(key);
    buffer_.Put(':');
    follows_value_ = false;
  }

  [[gnu::always_inline]] void String(std::string_view text) {
    Separate();
    unsigned char needs_escape = 0;
    for (const unsigned char byte : text)
      needs_escape |= (byte < ' ') | (byte == '"') | (byte == '\\');
    if (needs_escape != 0) return Escape(text);
    char* quoted = buffer_.Push(text.size() + 2);
    quoted[0] = quoted[text.size() + 1] = '"';
    text.copy(quoted + 1, text.size());
  }

  void Raw(std::string_view json) {
    Separate();
    json.copy(buffer_.Push(json.size()), json.size());
  }

  void Number(int64_t number) {
    const absl::AlphaNum digits(number);
    Raw({digits.data(), digits.size()});
  }

 private:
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
  [[gnu::noinline]] void Escape(std::string_view text) {
    rapidjson::Writer<rapidjson::StringBuffer>(buffer_).String(text.data(), text.size());
  }

  rapidjson::StringBuffer buffer_;
  bool follows_value_ = false;
};

}  // namespace sensorium::convert

#endif  // TOOLS_CMAKE_SENSORIUM_CONVERT_VALUES_JSON_TEXT_H_
