#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sensorium::text {

// What `\xe9` and `\351` stand for.
enum class HexEscape : uint8_t { kByte, kCharacter };

// Undoes the backslash escapes of C, Python, Rust and JavaScript. Nothing if one is malformed.
std::optional<std::string> Unescaped(std::string_view text, HexEscape hex);

struct Quoted {
  std::string text;
  size_t length = 0;  // Of the literal, quotes included.
};

// The literal that `source` starts with, whose first character is its quote.
std::optional<Quoted> TakeQuoted(std::string_view source, HexEscape hex);

// The code of a text that is one byte or one character.
std::optional<int64_t> SoleCharacter(std::string_view text);

}  // namespace sensorium::text
