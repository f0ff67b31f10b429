// All that knows how UTF-8 is spelled.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sensorium {

// A lone surrogate, which Python's strings may hold, is kept as the three bytes that UTF-8 would
// have for it. It has a code, but is not valid.
struct Character {
  bool IsValid() const { return code && *code >> 11 != 0x1b; }

  size_t bytes = 1;
  std::optional<uint32_t> code;  // Absent for a byte that begins no character.
};

// `text` must not be empty.
Character FirstCharacter(std::string_view text);
void AppendCharacter(uint32_t code, std::string& out);
inline bool IsContinuationByte(char byte) { return (byte & 0xc0) == 0x80; }

bool IsUtf8(std::string_view bytes);
size_t CountCharacters(std::string_view text);
// At most `most` bytes from the start, without half a character.
std::string_view Utf8Prefix(std::string_view text, size_t most);
// Without a last character that clipping split.
std::string_view WithoutSplitCharacter(std::string_view bytes);
std::string_view WithoutByteOrderMark(std::string_view text);

// Spells each byte that is not UTF-8 as \xNN, and each backslash twice.
std::string Escaped(std::string_view bytes);
// Escaped only if it has to be.
std::string AsUtf8(std::string_view bytes);
// From Latin-1, UTF-16 or UTF-32, by the size of a unit. A unit that is no character becomes
// U+FFFD.
std::string FromWideText(std::string_view bytes, uint32_t unit_size);

}  // namespace sensorium
