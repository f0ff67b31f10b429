#include "query/base/json_writer.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "query/base/escape.h"
#include "query/base/json_value.h"
#include "query/base/utf8.h"

namespace sensorium {
namespace {

// For each byte: 0 if it stands for itself, the letter of its escape, or `u`.
constexpr std::array<char, 256> kEscapes = [] {
  std::array<char, 256> escapes{};
  for (size_t byte = 0; byte < escapes.size(); ++byte)
    escapes[byte] = byte < ' ' || byte > '~' ? 'u' : 0;
  for (const char* pair : {"\"\"", "\\\\", "\bb", "\ff", "\nn", "\rr", "\tt"})
    escapes[static_cast<unsigned char>(pair[0])] = pair[1];
  return escapes;
}();
constexpr size_t kLongestEscape = 6;  // For each byte.

std::string AsEscapes(uint32_t code) {
  if (code <= 0xffff) return absl::StrCat("\\u", absl::Hex(code, absl::kZeroPad4));
  return AsEscapes(0xd800 + ((code - 0x10000) >> 10)) + AsEscapes(0xdc00 + (code & 0x3ff));
}

}  // namespace

std::string JsonWriter::Take() {
  std::string json(text());
  Clear();
  return json;
}

void JsonWriter::Put(double value) { Raw(DumpJson(Json(value))); }

void JsonWriter::Put(const JsonNode& value) {
  switch (value.type) {
    case JsonNode::Type::kAbsent:
    case JsonNode::Type::kNull:
      return Raw("null");
    case JsonNode::Type::kFalse:
    case JsonNode::Type::kTrue:
      return Put(value.IsTrue());
    case JsonNode::Type::kNumber:
      return Raw(value.text);
    case JsonNode::Type::kString:
      return String(value.text);
    case JsonNode::Type::kArray:
      return List(value, [&](const JsonNode& element) { Put(element); });
    case JsonNode::Type::kObject:
      return Object([&] {
        for (const JsonNode& member : value) Field(member.key, member);
      });
  }
}

void JsonWriter::Escape(std::string_view text) {
  std::string printable;
  if (strings_ == JsonStrings::kPrintable) text = printable = text::Printable(text);
  const size_t room = kLongestEscape * text.size() + 2;
  char* const start = buffer_.Push(room);
  char* out = start;
  *out++ = '"';
  for (const char* at = text.begin(); at != text.end();) {
    const auto byte = static_cast<unsigned char>(*at);
    if (kEscapes[byte] == 0) {
      *out++ = *at++;
    } else if (kEscapes[byte] != 'u') {
      *out++ = '\\';
      *out++ = kEscapes[byte];
      ++at;
    } else {
      const Character character = FirstCharacter({at, text.end()});
      const bool is_surrogate = character.code && !character.IsValid();
      out = byte < ' ' || is_surrogate || strings_ == JsonStrings::kAscii
                ? std::ranges::copy(AsEscapes(character.code.value_or(byte)), out).out
                : std::copy_n(at, character.bytes, out);
      at += character.bytes;
    }
  }
  *out++ = '"';
  buffer_.Pop(room - (out - start));
}

}  // namespace sensorium
