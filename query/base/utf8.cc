#include "query/base/utf8.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stream.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace sensorium {
namespace {

// What RapidJSON's encoder writes to.
struct StringSink {
  void Put(char byte) { out += byte; }

  std::string& out;
};

}  // namespace

Character FirstCharacter(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  unsigned code = 0;
  if (rapidjson::UTF8<>::Decode(stream, &code)) return {stream.Tell(), code};
  const bool is_surrogate = text.size() >= 3 && text[0] == '\xed' && IsContinuationByte(text[1]) &&
                            IsContinuationByte(text[2]);
  return is_surrogate ? Character{3, 0xd000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f)}
                      : Character();
}

void AppendCharacter(uint32_t code, std::string& out) {
  StringSink sink{out};
  rapidjson::UTF8<>::Encode(sink, code);
}

bool IsUtf8(std::string_view bytes) {
  unsigned char all_bits = 0;
  for (const unsigned char byte : bytes) all_bits |= byte;
  if (all_bits < 0x80) return true;
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  for (unsigned code = 0; stream.Tell() < bytes.size();) {
    if (!rapidjson::UTF8<>::Decode(stream, &code)) return false;
  }
  return true;
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuationByte);
}

std::string_view Utf8Prefix(std::string_view text, size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && IsContinuationByte(text[most])) --most;
  return text.substr(0, most);
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string Escaped(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const Character character = FirstCharacter(bytes);
    for (const char byte : bytes.substr(0, character.bytes)) {
      if (byte == '\\') text += '\\';
      if (character.IsValid()) {
        text += byte;
      } else {
        absl::StrAppend(&text, "\\x", absl::Hex(byte, absl::kZeroPad2));
      }
    }
    bytes.remove_prefix(character.bytes);
  }
  return text;
}

std::string AsUtf8(std::string_view bytes) {
  return IsUtf8(bytes) ? std::string(bytes) : Escaped(bytes);
}

std::string_view WithoutSplitCharacter(std::string_view bytes) {
  for (size_t dropped = 0; dropped <= 3 && dropped <= bytes.size(); ++dropped) {
    const std::string_view rest = bytes.substr(0, bytes.size() - dropped);
    const bool at_lead = dropped == 0 || static_cast<unsigned char>(bytes[rest.size()]) >= 0xc2;
    if (at_lead && IsUtf8(rest)) return rest;
  }
  return bytes;
}

std::string FromWideText(std::string_view bytes, uint32_t unit_size) {
  std::u32string units(bytes.size() / unit_size, 0);
  for (size_t index = 0; index < units.size(); ++index) {
    std::memcpy(&units[index], &bytes[index * unit_size], std::min<size_t>(unit_size, 4));
  }
  std::string text;
  for (size_t index = 0; index < units.size(); ++index) {
    unsigned character = units[index];
    if (unit_size == 2 && character >> 10 == 0x36 && units[index + 1] >> 10 == 0x37) {
      character = 0x10000 + ((character & 0x3ff) << 10 | (units[++index] & 0x3ff));
    }
    const bool is_character = character <= 0x10ffff && character >> 11 != 0x1b;
    AppendCharacter(is_character ? character : 0xfffd, text);
  }
  return text;
}

}  // namespace sensorium
