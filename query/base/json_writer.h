#ifndef QUERY_BASE_JSON_WRITER_H_
#define QUERY_BASE_JSON_WRITER_H_

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "query/base/escape.h"

namespace sensorium::picture {

// Writes JSON as it goes. Every string is made printable first, as in the text answers, which also
// makes it UTF-8.
class JsonWriter {
 public:
  void Put(bool value) { writer_.Bool(value); }
  void Put(std::integral auto value) { writer_.Int64(static_cast<int64_t>(value)); }
  void Put(const char* value) { Put(std::string_view(value)); }
  void Put(const std::string& value) { Put(std::string_view(value)); }

  void Put(std::string_view value) {
    if (!text::IsPrintable(value)) return Put(text::Printable(value));
    writer_.String(value.empty() ? "" : value.data(), value.size());
  }

  template <typename T>
  void Put(const std::optional<T>& value) {
    value ? Put(*value) : void(writer_.Null());
  }

  void Put(const std::ranges::range auto& values) {
    List(values, [&](const auto& value) { Put(value); });
  }

  // A function that writes one value.
  void Put(const std::invocable auto& write) { write(); }

  // In microseconds, with no digit lost.
  void PutMicroseconds(int64_t ns) {
    const std::string digits = absl::StrFormat("%d.%03d", ns / 1000, ns % 1000);
    writer_.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }

  void Field(const char* name, const auto& value) {
    writer_.Key(name);
    Put(value);
  }

  void Object(const auto& write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }

  void List(const std::ranges::range auto& items, const auto& write_item) {
    writer_.StartArray();
    for (const auto& item : items) write_item(item);
    writer_.EndArray();
  }

  // A field that lists an object for each item.
  void Objects(const char* name, const std::ranges::range auto& items, const auto& write_fields) {
    writer_.Key(name);
    List(items, [&](const auto& item) { Object([&] { write_fields(item); }); });
  }

  // What has been written, which is then forgotten.
  std::string Take() {
    std::string json(buffer_.GetString(), buffer_.GetSize());
    buffer_.Clear();
    writer_.Reset(buffer_);
    return json;
  }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace sensorium::picture

#endif  // QUERY_BASE_JSON_WRITER_H_
