#include "query/base/json_writer.h"

#include <algorithm>

#include "query/base/escape.h"
#include "query/base/json_value.h"
#include "query/base/utf8.h"

namespace sensorium {
namespace {

constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
constexpr std::string_view kSpelled = "\"\\bfnrt";

bool NeedsCare(unsigned char byte) {
  return byte < ' ' || byte > '~' || byte == '"' || byte == '\\';
}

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
  buffer_.Put('"');
  while (true) {
    const size_t plain = std::ranges::find_if(text, NeedsCare) - text.begin();
    Append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;
    const Character character = FirstCharacter(text);
    const uint32_t code = character.code.value_or(static_cast<uint8_t>(text.front()));
    const bool is_surrogate = character.code && !character.IsValid();
    if (code > '~' && strings_ != JsonStrings::kAscii && !is_surrogate) {
      Append(text.substr(0, character.bytes));
    } else if (const size_t at = kSpecial.find(text.front()); at != std::string_view::npos) {
      buffer_.Put('\\');
      buffer_.Put(kSpelled[at]);
    } else {
      Append(AsEscapes(code));
    }
    text.remove_prefix(character.bytes);
  }
  buffer_.Put('"');
}

}  // namespace sensorium
