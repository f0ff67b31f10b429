#include "query/base/utf8.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_format.h"

namespace sensorium {
namespace {

// The length of the character at the start of `bytes`, or 0 if there is none.
size_t CharacterLength(std::string_view bytes) {
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  unsigned character = 0;
  return rapidjson::UTF8<>::Decode(stream, &character) ? stream.Tell() : 0;
}

}  // namespace

bool IsUtf8(std::string_view bytes) {
  unsigned char all_bits = 0;
  for (const unsigned char byte : bytes) all_bits |= byte;
  if (all_bits < 0x80) return true;
  while (!bytes.empty()) {
    const size_t length = static_cast<unsigned char>(bytes[0]) < 0x80 ? 1 : CharacterLength(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string Escaped(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = CharacterLength(bytes);
    if (length == 0) absl::StrAppendFormat(&text, "\\x%02x", static_cast<unsigned char>(bytes[0]));
    if (bytes[0] == '\\') text += '\\';
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<size_t>(length, 1));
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
  rapidjson::StringBuffer text;
  for (size_t index = 0; index < units.size(); ++index) {
    unsigned character = units[index];
    if (unit_size == 2 && character >> 10 == 0x36 && units[index + 1] >> 10 == 0x37) {
      character = 0x10000 + ((character & 0x3ff) << 10 | (units[++index] & 0x3ff));
    }
    const bool is_character = character <= 0x10ffff && character >> 11 != 0x1b;
    rapidjson::UTF8<>::Encode(text, is_character ? character : 0xfffd);
  }
  return {text.GetString(), text.GetSize()};
}

}  // namespace sensorium
