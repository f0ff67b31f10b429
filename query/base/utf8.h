// A program's bytes as the UTF-8 that JSON needs.
#ifndef QUERY_BASE_UTF8_H_
#define QUERY_BASE_UTF8_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace sensorium {

bool IsUtf8(std::string_view bytes);
// Spells each byte that is not UTF-8 as \xNN, and each backslash twice.
std::string Escaped(std::string_view bytes);
// Escaped only if it has to be.
std::string AsUtf8(std::string_view bytes);
// Without a last character that clipping split.
std::string_view WithoutSplitCharacter(std::string_view bytes);
// From UTF-16 or UTF-32, by the size of a unit. A unit that is no character becomes U+FFFD.
std::string FromWideText(std::string_view bytes, uint32_t unit_size);

}  // namespace sensorium

#endif  // QUERY_BASE_UTF8_H_
